"""Elections: ballot files, ways to count, encrypted ballots, and a record that anyone can check."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.apps.election.ballots import seal_ballot, seal_ballots, tracking_code
    from selftrust.apps.election.contest import Contest
    from selftrust.apps.election.definition import Election
    from selftrust.apps.election.weeding import Box, Rejected, weed

__all__ = [
    "Box",
    "Contest",
    "Election",
    "Rejected",
    "seal_ballot",
    "seal_ballots",
    "tracking_code",
    "weed",
]

__getattr__, __dir__ = lazy.exports(
    __name__,
    {
        "ballots": ("seal_ballot", "seal_ballots", "tracking_code"),
        "contest": ("Contest",),
        "definition": ("Election",),
        "weeding": ("Box", "Rejected", "weed"),
    },
)
