"""An election whose secret key the test knows, and ballots that are made by hand."""

from selftrust.apps.election import ballots, encoding
from selftrust.apps.election.definition import Election
from selftrust.apps.election.weeding import weed
from selftrust.clients import ClientKey, Roll
from selftrust.groups import get_group
from selftrust.launch.seats import imaginary_seats
from selftrust.protocols.ballots.knowledge import challenges
from selftrust.protocols.clients.envelope import Envelope, header_for, wrap
from selftrust.protocols.mixnet import PublicKey
from tests.apps.election.rig import contest

ROSTER = imaginary_seats(3)[1].roster


class Booth:
    def __init__(self, *contests, voters=4, group="P-256", **settings):
        self.group = get_group(group)
        self.secret = self.group.random_scalars(1)
        self.keys = [ClientKey.generate(f"voter-{number}") for number in range(voters)]
        self.election = Election(
            name="Club",
            contests=contests or [contest()],
            roster=ROSTER,
            key=PublicKey(self.group, self.group.g**self.secret),
            threshold=2,
            roll=Roll({key.name: key.public for key in self.keys}),
            **settings,
        )

    def seal(self, voter, *rankings, counter=1):
        return ballots.seal_ballot(self.election, self.keys[voter], rankings, counter)

    def sign(self, voter, payload):
        return wrap(self.election, self.keys[voter], payload)

    def prove(self, voter, alpha, beta, xi, counter=1):
        """A signed ballot with the proof of a voter who takes `xi` for the logarithms of α."""
        width, first = len(alpha), bytes([counter])
        y = self.group.random_scalars(width)
        statement = alpha.to_bytes() + beta.to_bytes() + (self.group.g**y).to_bytes()
        context = header_for(self.election, self.keys[voter]) + first
        z = y + challenges(self.election.key, width, [context], [statement]) * xi
        return self.sign(voter, first + statement + z.to_bytes())

    def with_exponents(self, voter, numbers, counter=1):
        xi = self.group.scalars(numbers)
        return self.prove(voter, self.group.g**xi, self.election.key.y**xi, xi, counter)

    def decrypt(self, rows):
        pairs = zip(rows.alpha.columns, rows.beta.columns, strict=True)
        return rows.beta.with_columns([beta / alpha**self.secret for alpha, beta in pairs])

    def counted(self, box):
        return encoding.decode(self.election, self.decrypt(box.ciphertexts))

    def weed(self, *submissions):
        return weed(self.election, submissions)


def payload(data):
    return Envelope.parse(data).payload


def cast(box):
    return [envelope.data for envelope in box.cast]


def reasons(box):
    return {each.data: each.reason for each in box.rejected}
