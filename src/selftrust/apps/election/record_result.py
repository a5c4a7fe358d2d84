"""From what was decrypted to the result, for the trustees and the verifier alike."""

from collections.abc import Mapping

from selftrust.apps.election import encoding, methods
from selftrust.apps.election.contest import IRV
from selftrust.apps.election.definition import MIXED, Election
from selftrust.apps.election.outcome import Count, Result
from selftrust.apps.election.secret.sums import counts_from_sums
from selftrust.apps.election.weeding import Box
from selftrust.protocols.mixnet.elgamal import Plaintexts


def secret_runoffs(election: Election) -> list[int]:
    """The positions of the contests that are counted on shares."""
    contests = enumerate(election.contests if election.on_shares else ())
    return [position for position, contest in contests if contest.method == IRV]


def result_of(
    election: Election, box: Box, plaintexts: Plaintexts | None, runoffs: Mapping[int, Count]
) -> Result:
    """`plaintexts` are the mixed ballots or the sums. There are none if all are `runoffs`."""
    counts = dict(runoffs)
    if plaintexts is not None and election.tally == MIXED:
        ballots = encoding.decode(election, plaintexts)
        counts |= enumerate(map(methods.count, election.contests, ballots))
    elif plaintexts is not None:
        counts |= counts_from_sums(election, plaintexts, len(box.cast))
    in_order = tuple(counts[position] for position in range(len(election.contests)))
    return Result(len(box.cast), len(box.rejected), in_order)
