"""An event with its servers' keys, its clients' keys and stores, and clients that cheat."""

from selftrust.clients import ClientKey, Desk, Event, seal
from selftrust.commit import Opening
from selftrust.launch.seats import imaginary_seats
from selftrust.launch.simulation import Simulation
from selftrust.options import Options
from selftrust.protocols.clients import encryption, shares, wire
from selftrust.protocols.clients.envelope import Envelope, header_for, wrap
from tests.parties import result_of

NAMES = ("zoe", "ann", "eve")


class Servers:
    """Runs programs in memory, at parties with the keys in `seats`."""

    def simulation(self, n, options):
        simulation = Simulation(n, options)
        simulation.seats = self.seats
        return simulation

    def run(self, main, **options):
        """Each server's result, or the first cause."""
        simulation = self.simulation(
            len(self.seats), Options(**{"preprocessing": "insecure", **options})
        )
        parties = simulation.meshes
        outcomes = result_of(
            simulation.run(dict.fromkeys(parties, main), dict.fromkeys(parties, ()))
        )
        if any(hasattr(outcome, "raiseException") for outcome in outcomes.values()):
            raise simulation.first_cause(outcomes)
        return [outcomes[party] for party in parties]


class Scene(Servers):
    def __init__(self, n=3, *, names=NAMES, roll=True, seats=None, **settings):
        self.seats = seats or imaginary_seats(n)
        self.keys = {name: ClientKey.generate(name) for name in names}
        clients = {name: key.public for name, key in self.keys.items()} if roll else None
        self.event = Event(self.seats[1].roster, "sale", roll=clients, **{"bits": 4, **settings})

    def seal(self, name, value):
        return seal(self.event, name, value, self.keys[name])

    def desk(self, server=1, store=None):
        return Desk(self.event, self.seats[server].identity, store)

    # Clients that cheat. Each signs what it sends.

    def shares_of(self, digits):
        return shares.split(self.event, self.event.scheme.group.scalars(digits))

    def with_digits(self, name, digits):
        """A submission whose "bits" are any numbers, with the proof that an honest prover makes."""
        return shares.seal_shares(self.event, self.keys[name], self.shares_of(digits))

    def with_bad_share(self, name, victim, spoil=None):
        """All public checks pass, but `victim` decrypts `spoil(its opening)`. The value is 1."""
        spoil = spoil or (lambda o: Opening(o.value + 1, o.blind1, o.blind2).to_bytes())
        event, key = self.event, self.keys[name]
        parts = self.shares_of([1] + [0] * (event.width - 1))
        header, k = header_for(event, key), wire.CURVE.random_scalars(len(parts))
        sealed = [
            encryption.encrypt(
                header + bytes([j]),
                shares.server_key(event, j),
                k[place],
                spoil(part) if j == victim else part.to_bytes(),
            )
            for place, (j, part) in enumerate(zip(event.servers, parts, strict=True))
        ]
        statement = shares.prove_bits(event.scheme, header, parts)
        statement += b"".join(r for r, _ in sealed) + b"".join(data for _, data in sealed)
        return wrap(event, key, statement + encryption.prove_exponents(header, statement, k))

    def rewrapped(self, name, data, change=lambda payload: payload):
        """The payload of `data`, perhaps changed, in an envelope that `name` has signed."""
        return wrap(self.event, self.keys[name], change(Envelope.parse(data).payload))


def flipped(data, position):
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


def with_other_signature(data):
    """ECDSA's (r, −s), which anyone can make from (r, s)."""
    return data[:-32] + (wire.CURVE.order - int.from_bytes(data[-32:])).to_bytes(32)
