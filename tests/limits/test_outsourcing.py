"""A table or a query past a limit is refused before anything is encrypted, under the caps."""

import os
from fractions import Fraction
from pathlib import Path

import pytest

from selftrust.apps import outsource
from selftrust.apps.outsource import client_key
from selftrust.errors import BoundError, InputError
from selftrust.protocols.outsource import Parameters, linear, quadratic, univariate
from tests.limits.rows import MiB, capped, cases, past, refused, services, sparse


def table(rows, columns, cell="1"):
    header = ",".join(f"c{k}" for k in range(columns))
    Path("table.csv").write_text(header + f"\n{','.join([cell] * columns)}" * rows)
    return "table.csv"


UPLOADS = {
    "statistics": ("Columns", "statistics", (1, 257), "limit of 256 columns.*--columns"),
    "weighted": ("Columns", "weighted", (1, 16_385), "limit of 16,384 columns.*--columns"),
    "polynomial": ("Columns", "polynomial", (1, 16_385), "limit of 16,384 columns.*--columns"),
    "rows": ("Rows for", "weighted", (10_001, 1), "limit of 10,000 rows.*split the table"),
    "decimals": ("A column's decimals", "statistics", (1, 1, "0.01e-999"), "1,000 decimals"),
}


@cases(UPLOADS, slow=("weighted", "polynomial"))
def test_an_upload(name):
    _, purpose, shape, words = UPLOADS[name]
    with refused(BoundError, words):
        outsource.upload(table(*shape), purpose, client="me", out="upload")
    assert os.listdir() == ["table.csv"]


@services
@capped
@pytest.mark.parametrize(
    ("purpose", "shape"), [("polynomial", (1, 16_384)), ("statistics", (1, 1, "0.1e-999"))]
)
def test_an_upload_at_a_limit(purpose, shape):
    uploaded = outsource.upload(table(*shape), purpose, client="me", out="upload")
    assert (uploaded.rows, len(uploaded.columns)) == shape[:2]


@past("A result")
def test_a_result():
    with refused(BoundError, "the limit is 2.* GB; choose fewer columns"):
        outsource.run(table(2, 36), "covariance")


@past("The weights' common")
def test_weights_with_no_common_factor():
    def query(count):
        return outsource.Query("weighted", weights=[Fraction(1, 10**9 + k) for k in range(count)])

    assert query(100).weighting(100)
    with refused(InputError, "8,192 bits; round them"):
        outsource.run(table(3000, 1), query(3000))


@past("A roll, a definition")
def test_a_clients_state():
    Path("me").mkdir()
    Path("me/key.toml").write_text(client_key.key_text(bytes(32), None))
    sparse("me/state.toml", 256 * MiB + 1)
    with refused(InputError, "far too large, at over 268,435,456 bytes"):
        outsource.upload(table(1, 1), client="me", out="upload", append=True)


@past("Ciphertexts for")
def test_a_polynomials_coefficients():
    """A table that reaches this limit has 17 billion cells, so the scheme is asked directly."""
    parameters = Parameters(4295294977)
    key = univariate.Key(parameters, bytes(32))
    assert key.precompute(b"label", range(2**20), 3)
    for step in (
        lambda: key.upload(b"label", 2**20, [1]),
        lambda: key.precompute(b"label", range(2**20 + 1), 3),
        lambda: univariate.Server(parameters, [3]).add(2**20, b""),
    ):
        with refused(BoundError, "from 0 to 1,048,575"):
            step()


NOISE = {
    "64": ("[Noise]", 2**103, 2**185),
    "104": ("Noise, with 104", 2**23, 2**145),
    "128": ("Noise, with 128", 0, 2**121),
}


@cases(NOISE)
def test_noise(name):
    _, products, terms = NOISE[name]
    parameters, labels = Parameters.with_bits(int(name)), [b"x"]
    key, linear_key = quadratic.Key(parameters, bytes(32)), linear.Key(parameters, bytes(32))
    assert key.precompute(labels, [quadratic.Function({(0, 0): products})])
    assert linear_key.precompute(labels, [terms])
    with refused(BoundError, "noise limit: .* quadratic"):
        key.precompute(labels, [quadratic.Function({(0, 0): 2 * products + 1})])
    with refused(BoundError, "noise limit: .* linear"):
        linear_key.precompute(labels, [2 * terms])
