"""The range proof of packed triples, by itself. It takes any key, so these use a short one."""

import functools

import pytest

from selftrust.errors import VerificationError
from selftrust.paillier import Naturals, PublicKey
from selftrust.paillier._keygen import draw_key
from selftrust.protocols.triples import range_proof
from selftrust.protocols.triples.packing import HONEST_BITS, Preimages
from selftrust.protocols.triples.range_proof import prove_preimages, verify_preimages

ROWS = 130
MASKS = (336, 336, 336, 656)
CONTEXT = b"a place in a run"


@functools.cache
def private_key():
    return draw_key(1024, "subgroup")


@pytest.fixture
def key():
    return private_key().public_key


@pytest.fixture
def witness():
    return Preimages.random(1, HONEST_BITS)


@functools.cache
def masks():
    """A prover's y, and its T."""
    y = Preimages.random(ROWS, MASKS)
    return y, y.encrypt(private_key())


def altered(ciphertexts, position, change):
    """Their encoding, with `change` applied to one as a number modulo N²."""
    key, data = ciphertexts.public_key, ciphertexts.to_bytes()
    start, size = position * key.ciphertext_size, key.ciphertext_size
    number = change(int.from_bytes(data[start : start + size], "little")) % key.n**2
    return data[:start] + number.to_bytes(size, "little") + data[start + size :]


def challenges(key, alpha, t):
    return range_proof._challenges(CONTEXT, key, 1, alpha, t)


def answers(witness, e):
    y, _ = masks()
    return b"".join((m + w.bit_sums(e)).to_bytes() for m, w in zip(y, witness, strict=True))


def assert_false(key, alpha, proof):
    with pytest.raises(VerificationError, match="is false"):
        verify_preimages(CONTEXT, key, alpha, proof)


def test_a_proof_holds_in_pythons_integers_and_its_masks_are_full(key, witness):
    """A mask is short by chance once in 2^130 runs."""
    alpha = witness.encrypt(key).to_bytes()
    proof = prove_preimages(CONTEXT, private_key(), alpha, witness)
    assert verify_preimages(CONTEXT, key, alpha, proof).to_bytes() == alpha

    end, columns = 0, []
    for size in (key.ciphertext_size, 43, 43, 43, 83):
        data = proof[end : (end := end + ROWS * size)]
        columns.append(Naturals.from_bytes(data, 8 * size).to_ints())
    assert end == len(proof)
    [e] = challenges(key, alpha, proof[: ROWS * key.ciphertext_size]).to_ints()
    for z, secret, bits in zip(columns[1:], witness, MASKS, strict=True):
        y = [answer - (e >> row & 1) * secret.to_ints()[0] for row, answer in enumerate(z)]
        assert (max(y).bit_length(), len(set(y))) == (bits, ROWS)

    n, a = key.n, int.from_bytes(alpha, "little")
    for row in (0, 64, ROWS - 1):
        t, low, middle, high, r = (column[row] for column in columns)
        phi = (1 + (low + (middle << 672) + (high << 1344)) * n) * pow(key.eta, r, n * n)
        assert phi % n**2 == t * a ** (e >> row & 1) % n**2


def test_the_challenge_depends_on_the_whole_statement_and_on_every_row(key):
    """What the hash leaves out, a prover can choose when it knows the challenge."""
    alpha, t = bytes(2 * key.ciphertext_size), bytes(ROWS * key.ciphertext_size)
    statements = [
        (CONTEXT, key, 2, alpha, t),
        (CONTEXT + b"!", key, 2, alpha, t),
        (CONTEXT, PublicKey(key.n, key.eta**2 % key.n**2), 2, alpha, t),
        *((CONTEXT, key, 2, other, t) for other in (b"\1" + alpha[1:], alpha[:-1] + b"\1")),
        *((CONTEXT, key, 2, alpha, other) for other in (b"\1" + t[1:], t[:-1] + b"\1")),
    ]
    columns = [e for each in statements for e in range_proof._challenges(*each).to_ints()]
    assert len(set(columns)) == 2 * len(statements)


@pytest.mark.parametrize("rows", [[0], [ROWS - 1], [0, 1]], ids=str)
def test_rows_that_are_off_by_an_element_of_order_two(key, witness, rows):
    """A product of the rows would miss the pair always, and one with random weights often."""
    alpha, (_, t) = witness.encrypt(key).to_bytes(), masks()
    for row in rows:
        t = key.decode(altered(t, row, lambda number: -number))
    t = t.to_bytes()
    assert_false(key, alpha, t + answers(witness, challenges(key, alpha, t)))


@pytest.mark.parametrize("fault", [None, "negated", "a multiple of P", "a multiple of N"])
def test_a_ciphertext_outside_the_image(key, witness, fault):
    """A reply to −α would show whether b is even, whatever its masks are."""
    p = private_key().to_primes()[0]
    factor = {None: 1, "negated": -1, "a multiple of P": p, "a multiple of N": key.n}[fault]
    alpha, t = altered(witness.encrypt(key), 0, lambda number: number * factor), masks()[1]
    proof = t.to_bytes() + answers(witness, challenges(key, alpha, t.to_bytes()))
    if fault:
        assert_false(key, alpha, proof)
    else:
        assert verify_preimages(CONTEXT, key, alpha, proof) == witness.encrypt(key)


def test_rows_that_make_products_zero(key):
    """Φ gives only units, so N·N = 0 on the other side proves nothing."""
    multiple = key.n.to_bytes(key.ciphertext_size, "little")
    assert_false(key, multiple, multiple * ROWS + bytes(ROWS * (3 * 43 + 83)))
