"""Running programs in memory from plain test functions."""

from twisted.python.failure import Failure

from selftrust.groups import get_group
from selftrust.testing import run_parties

GROUP = get_group("ristretto255")
P = GROUP.order

SMALL = {"preprocessing": "distilled", "security": 2, "paillier_bits": 1024}
"""Real triples, at a size that tests can afford."""
PACKED = {"preprocessing": "packed"}
SOURCES = {"distilled": SMALL, "packed": PACKED, "insecure": {"preprocessing": "insecure"}}
"""The cheapest options for each source."""


def shorten_range_proofs(monkeypatch):
    """Their rows are half the cost of a small packed batch, and most tests are not about them.

    A replayed proof for one ciphertext then passes one time in four.
    """
    monkeypatch.setattr("selftrust.protocols.triples.range_proof.ROWS", 2)


def result_of(deferred):
    outcomes = []
    deferred.addBoth(outcomes.append)
    assert outcomes, "the run has not ended"
    if isinstance(outcomes[0], Failure):
        outcomes[0].raiseException()
    return outcomes[0]


def run(n, main, **options):
    """Every party's result."""
    return result_of(run_parties(n, main, **options))


def agreed(n, main, **options):
    """The result, which must be the same at every party."""
    first, *others = run(n, main, **options)
    assert others == [first] * len(others)
    return first
