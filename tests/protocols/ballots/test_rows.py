import re
from pathlib import Path

import pytest

from selftrust import UsageError
from selftrust.groups import get_group
from selftrust.protocols.ballots import Order, RowFormat, Validity, knowledge, rows
from selftrust.protocols.mixnet import PublicKey, encode_messages

GROUP = get_group("P-256")
SECRET = GROUP.scalars([1234567])
KEY = PublicKey(GROUP, GROUP.g**SECRET)
CONTEXTS = [b"sender %d" % number for number in range(5)]


def sealed(form):
    return form.seal(CONTEXTS, encode_messages(form.key, CONTEXTS, width=form.width))


def test_good_rows_keep_their_order_and_bad_ones_their_positions(monkeypatch):
    monkeypatch.setattr(rows, "_CHUNK_COLUMNS", 4)
    form = RowFormat(KEY, 2)
    a, b, c, _, e = sealed(form)
    good, reasons = form.check([*CONTEXTS, CONTEXTS[0]], [a, b[1:], c, c, e, a])
    assert reasons == {1: "malformed", 3: "proof", 5: "copied"}
    assert GROUP.extract(good.beta.columns[0] / good.alpha.columns[0] ** SECRET) == CONTEXTS[::2]
    assert form.check([], []) == (None, {})


def test_the_example_in_the_docs():
    page = Path(__file__).parents[3] / "docs" / "election-ballots.md"
    [code] = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    names = {"key": KEY}
    exec(code, names)
    assert names["reasons"] == {1: "proof"}


def test_bits_are_exponents():
    form = RowFormat(KEY, 2)
    good, _ = form.check(CONTEXTS[:3], form.seal_bits(CONTEXTS[:3], [[0, 1], [1, 1], [0, 0]]))
    first = good.beta.columns[0] / good.alpha.columns[0] ** SECRET
    assert first == GROUP.g ** GROUP.scalars([0, 1, 0])


@pytest.mark.parametrize(
    "name", ["secp256k1", "P-384", pytest.param("modp2048", marks=pytest.mark.services)]
)
def test_a_ranking_is_proved_and_a_cycle_is_not_in_other_groups(name):
    group = get_group(name)
    key = PublicKey(group, group.g ** group.random_scalars(1))
    form = RowFormat(key, 6, Validity(key, 6, [Order(range(6), 3)]))
    payloads = form.seal_bits(CONTEXTS[:2], [[1, 1, 0, 1, 0, 0], [1, 0, 0, 1, 1, 0]])
    assert form.check(CONTEXTS[:2], payloads).reasons == {1: "proof"}


def test_a_proof_holds_under_no_other_key():
    other = RowFormat(PublicKey(GROUP, GROUP.g**5), 1)
    checked = other.check(CONTEXTS, sealed(RowFormat(KEY, 1)))
    assert checked == (None, dict.fromkeys(range(5), "proof"))


@pytest.mark.parametrize(("width", "expected"), [(1, {0, 1}), (2, {0})])
def test_errors_that_would_cancel_without_weights(width, expected):
    xi, y, e = (GROUP.random_scalars(4) for _ in range(3))
    claim = GROUP, width, GROUP.g**xi, GROUP.g**y, e
    assert knowledge.false_rows(*claim, y + e * xi) == set()
    assert knowledge.false_rows(*claim, y + e * xi + GROUP.scalars([1, -1, 0, 0])) == expected


def test_an_element_outside_the_subgroup_is_malformed():
    group = get_group("modp2048")
    form, size = RowFormat(PublicKey(group, group.g**7), 1), group.element_size
    payloads = sealed(form)
    for row in range(3):
        data, start = payloads[row], row * size
        negative = group.modulus - int.from_bytes(data[start : start + size], "little")
        payloads[row] = data[:start] + negative.to_bytes(size, "little") + data[start + size :]
    assert form.check(CONTEXTS, payloads).reasons == dict.fromkeys(range(3), "malformed")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RowFormat(KEY, 0), "width must be"),
        (lambda: RowFormat(PublicKey(GROUP, GROUP.identity), 1), "not the identity"),
        (lambda: RowFormat(KEY, 1).check(CONTEXTS, [b""]), "one context for each"),
        (lambda: RowFormat(KEY, 1).check(["text"], [b""]), "must be bytes"),
        (lambda: RowFormat(KEY, 2).seal([b""], encode_messages(KEY, ["a"])), "width 2"),
        (lambda: RowFormat(KEY, 2).seal_bits([b""], [[0, 2]]), "each 0 or 1"),
    ],
)
def test_misuse(call, message):
    with pytest.raises(UsageError, match=message):
        call()
