"""What the tests of packed triples share.

Packed triples take keys of full size, so a run is dear, and few of them are in the default suite.
"""

import functools

import pytest

from selftrust.paillier import PrivateKey, generate_key
from selftrust.protocols.triples import keys, raw_products
from selftrust.protocols.triples.range_proof import ROWS
from tests.injections.arena import ACTING, casts
from tests.parties import PACKED, shorten_range_proofs

SIZE = 512
"""Bytes in a ciphertext."""
PROOF = ROWS * (SIZE + 3 * 43 + 83)

slow = pytest.mark.services
two = casts((2, [1]))


@functools.cache
def primes_of(party):
    return generate_key().to_primes()


def spare_the_search_for_keys(monkeypatch):
    """A party's keys always have the same primes. Gives the list of those that are drawn."""
    drawn = []

    def draw_key(bits, variant):
        drawn.append(PrivateKey.from_primes(*primes_of(ACTING.get())))
        return drawn[-1]

    monkeypatch.setattr(keys, "draw_key", draw_key)
    return drawn


@pytest.fixture(autouse=True)
def drawn(monkeypatch):
    return spare_the_search_for_keys(monkeypatch)


def choose_proofs(monkeypatch, test):
    """A false proof of two rows passes often, so a test that forges one has all of them."""
    if not test.startswith(("test_02", "test_11", "test_12", "test_22")):
        shorten_range_proofs(monkeypatch)


@pytest.fixture(autouse=True)
def proofs(request, monkeypatch):
    choose_proofs(monkeypatch, request.node.name)


def play(arena, count=2):
    return arena.run(lambda rt: rt.preprocess(triples=count), **PACKED)


def watch(arena, owner, name):
    """By party, what each call of the function gives."""
    results, function = {party: [] for party in range(1, arena.n + 1)}, getattr(owner, name)

    def watched(*arguments):
        results[ACTING.get()].append(function(*arguments))
        return results[ACTING.get()][-1]

    arena.monkeypatch.setattr(owner, name, watched)
    return results


def without_the_proof(arena):
    arena.without(raw_products, "verify_preimages", lambda _, key, alpha, proof: key.decode(alpha))


def replies_to_the_cheater(arena):
    return arena.sent(arena.honest[0], "gamma")[0].messages[arena.cheaters[0]]
