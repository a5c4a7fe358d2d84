"""An election with its trustees' keys and shares and its voters' keys, all in memory."""

from selftrust.apps.election.contest import Contest
from selftrust.apps.election.definition import MIXED, Election, purpose_for
from selftrust.clients import ClientKey, Roll
from selftrust.launch.seats import imaginary_seats
from selftrust.protocols import mixnet
from tests.protocols.clients.rig import Servers

CANDIDATES = ("Ann", "Bo", "Cy")


def contest(method="irv", candidates=CANDIDATES, name="Chair", **settings):
    return Contest(name, candidates, method, **settings)


class Polling(Servers):
    """`run(main)` runs a program at the trustees, and `shares` has their shares by number."""

    def __init__(self, *contests, trustees=3, threshold=2, voters=5, tally=MIXED, **settings):
        contests = contests or [contest()]
        self.seats = imaginary_seats(trustees)
        self.keys = [ClientKey.generate(f"voter-{number}") for number in range(1, voters + 1)]
        purpose = purpose_for(contests, tally)
        shares = self.run(
            lambda rt: mixnet.generate_key(rt.channel("key"), threshold=threshold, purpose=purpose)
        )
        self.shares = dict(enumerate(shares, 1))
        self.election = Election(
            name="Club",
            contests=contests,
            roster=self.seats[1].roster,
            key=shares[0].public_key,
            threshold=threshold,
            roll=Roll({key.name: key.public for key in self.keys}),
            tally=tally,
            **settings,
        )

    def run(self, main, **options):
        return super().run(main, **{"group": "P-256", **options})
