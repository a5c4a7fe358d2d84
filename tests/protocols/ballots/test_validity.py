from itertools import combinations, permutations, product

import pytest

from selftrust.groups import get_group
from selftrust.protocols.ballots import validity as module
from selftrust.protocols.ballots.validity import AtMost, Order, Validity
from selftrust.protocols.mixnet.elgamal import Ciphertexts, PublicKey

GROUP = get_group("P-256")
KEY = PublicKey(GROUP, GROUP.g ** GROUP.random_scalars(1))


def sealed(validity, rows, claimed=None):
    """Encrypts `rows`, and proves as if they were `claimed`."""
    exponents = [GROUP.random_scalars(len(rows)) for _ in rows[0]]
    ones = KEY.encrypt_ones(exponents)
    powers = [GROUP.g ** GROUP.scalars(column) for column in zip(*rows, strict=True)]
    ciphertexts = Ciphertexts(ones.alpha, ones.beta * ones.beta.with_columns(powers))
    contexts = [b"voter %d" % n for n in range(len(rows))]
    return contexts, ciphertexts, validity.prove(contexts, ciphertexts, claimed or rows, exponents)


def rankings(m, strict):
    return {
        tuple(int(a < b) for a, b in permutations(places, 2))
        for places in product(range(m), repeat=m)
        if not strict or all(places.count(p) == 1 or p == max(places) for p in places)
    }


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("m", [2, 3, 4, pytest.param(5, marks=pytest.mark.services)])
def test_the_identity_holds_for_rankings_and_no_other_asymmetric_relation(m, strict):
    order = Order(range(m * (m - 1)), m, strict)
    claim, found = order.claims()[-1], set()
    pairs = [(order.column(a, b), order.column(b, a)) for a, b in combinations(range(m), 2)]
    for choice in product([(0, 0), (0, 1), (1, 0)], repeat=len(pairs)):
        row = [0] * len(order.columns)
        for (up, down), bits in zip(pairs, choice, strict=True):
            row[up], row[down] = bits
        degrees = [sum(row[c] for c in columns) for columns in claim.degrees]
        if not sum(d * f for d, f in zip(degrees, claim.factors(degrees, 1), strict=True)):
            found.add(tuple(row))
    assert found == rankings(m, strict)


@pytest.mark.parametrize("strict", [False, True])
def test_of_all_rows_of_bits_only_rankings_are_proved(strict):
    validity, rows = Validity(KEY, 6, [Order(range(6), 3, strict)]), [*product((0, 1), repeat=6)]
    false = validity.false_rows(*sealed(validity, rows))
    assert {row for n, row in enumerate(rows) if n not in false} == rankings(3, strict)


@pytest.mark.parametrize("most", [0, 1, 2])
def test_only_bits_within_the_limit_are_proved(most, monkeypatch):
    monkeypatch.setattr(module, "_CHUNK", 200)
    validity, rows = Validity(KEY, 3, [AtMost(range(3), most)]), [*product(range(-1, 3), repeat=3)]
    bad = {n for n, row in enumerate(rows) if set(row) - {0, 1} or sum(row) > most}
    assert validity.false_rows(*sealed(validity, rows)) == bad


def test_a_prover_who_lies_about_the_row_fails():
    validity, honest = Validity(KEY, 6, [Order(range(6), 3)]), [1, 1, 0, 1, 0, 0]
    rows = [honest, [1, 0, 0, 1, 1, 0], [1, 1, 1, 1, 0, 0], [2, 1, 0, 1, 0, 0], [1, 1, -1, 1, 0, 0]]
    assert validity.false_rows(*sealed(validity, rows, [honest] * 5)) == {1, 2, 3, 4}


def test_simulating_every_branch_works_only_if_the_challenge_is_known_first(monkeypatch):
    validity = Validity(KEY, 1)
    contexts, ciphertexts, _ = sealed(validity, [[2]])
    a, b = ciphertexts.columns
    guess = validity._challenges(contexts, ciphertexts, [bytes(132)])
    e0, z = GROUP.random_scalars(1), GROUP.random_scalars(2)
    e = GROUP.concatenate_scalars([e0, guess - e0])
    beta = KEY.y**z * GROUP.g ** (e * GROUP.scalars([0, 1])) / b**e
    forged = b"".join(part.to_bytes() for part in (GROUP.g**z / a**e, beta, e0, z))
    assert validity.false_rows(contexts, ciphertexts, [forged]) == {0}
    monkeypatch.setattr(validity, "_challenges", lambda *_: guess)
    assert validity.false_rows(contexts, ciphertexts, [forged]) == set()


def test_every_field_of_a_proof_counts_and_damage_spoils_only_its_row():
    validity = Validity(KEY, 2, [Order(range(2), 2)])
    ends = [*range(32, 22 * 33, 33), *range(22 * 33, validity.size, 32)]
    contexts, ciphertexts, proofs = sealed(validity, [[1, 0]] * (len(ends) + 4))
    for n, at in enumerate(ends):
        proofs[n] = proofs[n][:at] + bytes([proofs[n][at] ^ 1]) + proofs[n][at + 1 :]
    proofs[-4:-1] = b"", proofs[-3] + b"\0", b"\xff" * validity.size
    assert validity.false_rows(contexts, ciphertexts, proofs) == set(range(len(proofs) - 1))
    assert validity.false_rows(contexts[:1], ciphertexts[:1], [b""]) == {0}


def test_a_proof_is_bound_to_its_context_row_and_rules():
    validity = Validity(KEY, 2, [Order(range(2), 2)])
    contexts, ciphertexts, proofs = sealed(validity, [[1, 0], [1, 0]])
    assert validity.false_rows(contexts, ciphertexts, proofs) == set()
    assert validity.false_rows(contexts[::-1], ciphertexts, proofs) == {0, 1}
    assert validity.false_rows(contexts[::-1], ciphertexts, proofs[::-1]) == {0, 1}
    strict = Validity(KEY, 2, [Order(range(2), 2, True)])
    assert strict.false_rows(contexts, ciphertexts, proofs) == {0, 1}


def test_rules_that_can_be_read_only_once_still_bind():
    validity = Validity(KEY, 2, iter([AtMost(range(2), 1)]))
    assert validity.false_rows(*sealed(validity, [[1, 0], [1, 1]])) == {1}
