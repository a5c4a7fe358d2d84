"""What a party needs to take its place in a session."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from selftrust.errors import UsageError
from selftrust.net import Address, Identity, Roster
from selftrust.net.members import session_members
from selftrust.options import Options, check_party_count, flag
from selftrust.protocols.store.place import StorePlace

_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Seat:
    identity: Identity
    roster: Roster
    listener: socket.socket | None = None
    """A socket that listens already. Without one, the party opens the port of its card."""
    store: StorePlace | None = None
    """Where to look for stored material. Without a place, no store is ever opened."""

    @property
    def number(self) -> int:
        return self.roster.number_of(self.identity)


def imaginary_seats(count: int) -> dict[int, Seat]:
    """For parties that are joined in memory: new keys, and addresses at which nothing listens."""
    identities = {n: Identity.generate(f"local-{n}") for n in range(1, count + 1)}
    roster = Roster(identity.card(Address(_LOOPBACK, n)) for n, identity in identities.items())
    return {n: Seat(identity, roster) for n, identity in identities.items()}


@contextmanager
def local_seats(count: int, options: Options) -> Iterator[dict[int, Seat]]:
    """By number, the members of a session on this machine, with keys made for the occasion.

    The ports are bound before any party starts, so no other program can take one in between.
    """
    check_party_count(count)
    members = session_members(count, options.without)
    for name in ("listen", "passphrase_file"):
        if getattr(options, name) is not None:
            raise UsageError(
                f"{flag(name)} is for a party of a roster; local parties get new keys and free "
                "ports on loopback"
            )
    with ExitStack() as stack:
        identities = [Identity.generate(f"local-{party}") for party in range(1, count + 1)]
        try:
            listeners = [
                stack.enter_context(socket.create_server((_LOOPBACK, 0))) for _ in range(count)
            ]
        except OSError as error:
            raise UsageError(f"cannot listen on {_LOOPBACK}: {error.strerror}") from None
        roster = Roster(
            identity.card(Address(*listener.getsockname()))
            for identity, listener in zip(identities, listeners, strict=True)
        )
        yield {n: Seat(identities[n - 1], roster, listeners[n - 1]) for n in members}
