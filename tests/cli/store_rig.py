"""Stores where the commands look for them."""

import dataclasses
import re

from selftrust.launch.seats import Seat
from selftrust.net import Roster, load_identity
from selftrust.protocols.store.place import find_store
from tests.net.commands import invoke
from tests.protocols.store.rig import Depot

PACKED = ("--preprocessing", "packed")


class Stocked(Depot):
    """Fills the default stores of a club's parties, in memory."""

    def __init__(self, monkeypatch, club):
        super().__init__(monkeypatch, None, len(club.folders))
        self.club, roster = club, Roster.load(club.roster)
        self.seats = {
            n: Seat(load_identity(home), roster) for n, home in enumerate(club.folders, 1)
        }

    def place(self, party, making=False):
        found = find_store(self.seats[party].identity, self.club.folders[party - 1])
        return dataclasses.replace(found, making=making)

    def preprocess(self, party, *arguments):
        return invoke("preprocess", *self.club.flags(party), *arguments)

    def status(self, party):
        rows = re.findall(r"^  (\S.*?) +([\d,]+)$", self.preprocess(party, "--status").stdout, re.M)
        return {name: int(count.replace(",", "")) for name, count in rows}
