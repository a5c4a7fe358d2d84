"""From the decrypted sums of a secret count to the results of its contests."""

from itertools import permutations

from selftrust.apps.election.contest import IRV
from selftrust.apps.election.definition import Election
from selftrust.apps.election.methods import from_pairwise, from_totals
from selftrust.apps.election.outcome import Count
from selftrust.apps.election.secret.layout import BitLayout, is_ranked
from selftrust.errors import VerificationError
from selftrust.protocols.mixnet.elgamal import Plaintexts
from selftrust.protocols.mixnet.exponential import decode_numbers


def counts_from_sums(election: Election, plaintexts: Plaintexts, ballots: int) -> dict[int, Count]:
    """By position, each contest but those by irv. `plaintexts` is one row: the summed columns."""
    layout = BitLayout(election)
    if (len(plaintexts), plaintexts.width) != (1, len(layout.summed)):
        raise VerificationError(f"the sums must be one row of width {len(layout.summed):,}")
    sums = {}
    (numbers,) = decode_numbers(election.key, plaintexts, most=ballots)
    for column, number in zip(layout.summed, numbers, strict=True):
        if number is None:
            raise VerificationError(f"the sum of column {column} is not from 0 to {ballots:,}")
        sums[column] = number
    counts = {}
    for index, contest in enumerate(election.contests):
        if contest.method == IRV:
            continue
        totals = [sums[column] for column in layout.columns(index)]
        if is_ranked(contest):
            everyone = range(len(contest.candidates))
            above = dict(zip(permutations(everyone, 2), totals, strict=True))
            table = [[above.get((a, b), 0) for b in everyone] for a in everyone]
            counts[index] = from_pairwise(contest, table, ballots)
        else:
            counts[index] = from_totals(contest, totals, ballots)
    return counts
