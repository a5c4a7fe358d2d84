import numpy
import pytest

from selftrust.errors import InputError, UsageError
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import decode_numbers, encrypt_numbers, exponential, sum_rows
from tests.parties import agreed
from tests.protocols.mixnet.secret_key import SecretKey

BASES = pytest.mark.parametrize("base", ["g", "K"])


@BASES
@pytest.mark.parametrize("group", ["P-256", "electionguard"])
def test_a_number_is_the_exponent_of_the_base(group, base):
    key, rows = SecretKey(group, 2), [[0, 1, -7, 900], [5, 0, 3, 1]]
    plaintexts = key.decrypt(encrypt_numbers(key.public, rows, base=base))
    for c, column in enumerate(plaintexts.columns):
        root = key.public.y[c % 2] if base == "K" else key.group.generator
        assert [column[i] for i in range(2)] == [root ** row[c] for row in rows]
    assert decode_numbers(key.public, plaintexts, least=-7, most=900, base=base) == rows


@BASES
def test_rows_add_up(base):
    key, rows = SecretKey(), numpy.array([[1, 0, 0], [0, 0, 1], [1, 0, 0]])
    total = key.decrypt(sum_rows(encrypt_numbers(key.public, rows, base=base)))
    assert decode_numbers(key.public, total, most=3, base=base) == [[2, 0, 1]]


@pytest.mark.parametrize("most", [0, 1, 2, 15, 16, 17, 50])
@pytest.mark.parametrize("table", [3, 1000])
def test_exactly_the_numbers_of_the_range_are_found(most, table, monkeypatch):
    key, numbers = SecretKey(), range(-3, most + 9)
    monkeypatch.setattr(exponential, "_TABLE_BYTES", table * key.group.element_size)
    monkeypatch.setattr(exponential, "_BATCH", 100)
    plaintexts = key.decrypt(encrypt_numbers(key.public, numbers))
    expected = [[n if 0 <= n <= most else None] for n in numbers]
    assert decode_numbers(key.public, plaintexts, most=most) == expected


def test_a_large_total():
    key = SecretKey()
    plaintexts = key.decrypt(encrypt_numbers(key.public, [99_999_999]))
    assert decode_numbers(key.public, plaintexts, most=10**8) == [[99_999_999]]


@BASES
def test_numbers_can_be_mixed(base):
    rows = [[0, 1], [1, 0], [1, 0], [7, 2]]

    async def main(rt):
        key = await mixnet.generate_key(None, threshold=1)
        record = await mixnet.mix(None, key, encrypt_numbers(key.public_key, rows, base=base))
        return sorted(decode_numbers(key.public_key, record.plaintexts, most=7, base=base))

    assert agreed(2, main) == rows


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([], "no rows"),
        ([[1, 2], [1]], "row 2 has 1 number, but row 1 has 2"),
        ([[1, 2, 3]], "multiple of 2"),
        ([[1, 2], [1, 2.0]], "row 2 holds something that is not an integer"),
    ],
)
def test_bad_rows(rows, words):
    with pytest.raises(InputError, match=words):
        encrypt_numbers(SecretKey(key_width=2).public, rows)


@pytest.mark.parametrize("keywords", [{"most": -1}, {"most": 2**41}, {"most": 1, "base": "h"}])
def test_bad_searches(keywords):
    key = SecretKey()
    with pytest.raises(UsageError):
        decode_numbers(key.public, key.decrypt(encrypt_numbers(key.public, [1])), **keywords)
