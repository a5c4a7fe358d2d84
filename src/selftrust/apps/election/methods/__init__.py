"""The ways to count a contest, from its ballots or from totals."""

from selftrust.apps.election.methods.plain import count
from selftrust.apps.election.methods.runoff import Runoff
from selftrust.apps.election.methods.schulze import from_pairwise
from selftrust.apps.election.methods.totals import from_totals

count_ballots = count

__all__ = ["Runoff", "count", "count_ballots", "from_pairwise", "from_totals"]
