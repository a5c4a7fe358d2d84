"""The close of an event: the servers agree on its list, and turn it into one sharing of bits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from selftrust.errors import InputError
from selftrust.groups import Elements
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.certificate import ACCEPTED, Entry, Listing, certify
from selftrust.protocols.clients.complaints import COMPLAINT_SIZE, check_complaint, make_complaint
from selftrust.protocols.clients.desk import Bits, Desk
from selftrust.protocols.clients.envelope import Envelope, Refused
from selftrust.protocols.clients.union import Union, unite
from selftrust.runtime.committed import Committed
from selftrust.runtime.graph import Operation
from selftrust.runtime.party import Party


@dataclass(frozen=True)
class Closed:
    listing: Listing
    certificate: bytes
    keys: dict[str, bytes]
    """Of the accepted clients."""
    bits: Committed | None
    """Client by client; `None` if there is none."""


class Close(Operation):
    """Five rounds, and one for every 4 MiB that a server has to forward to another."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def __repr__(self) -> str:
        """The first round compares the events, and says more than a schedule's hash could."""
        return "Close()"

    async def run(self, party: Party, size: int, /, *operands: Any) -> Closed:
        desk, rounds = self._desk, party.rounds
        union = await unite(rounds, party.compute, desk, private="share")
        faulted = await _hear_complaints(party, desk, union)
        listing: Listing = await party.compute(lambda: _decide(desk, union, faulted))
        # No signature leaves, and nothing is computed, until the list is on the disk.
        await party.compute(lambda: desk._commit_to(listing.digest))
        certificate = await certify(rounds, desk.event, desk._identity, listing.body(desk.event))
        accepted = [union.envelopes[e.digest] for e in listing.entries if e.status == ACCEPTED]
        bits = await party.compute(lambda: _join(desk, accepted, union.verdicts))
        return Closed(listing, certificate, {item.name: item.key for item in accepted}, bits)


async def _hear_complaints(party: Party, desk: Desk, union: Union[Bits]) -> set[bytes]:
    """The submissions in which some server has proved a bad share."""
    rounds = party.rounds
    mine = await party.compute(lambda: _complain(desk, union))
    limits = dict.fromkeys(rounds.peers, len(union.envelopes) * COMPLAINT_SIZE)
    received = await rounds.announce("complaints", mine, limits, exact=False)
    faulted: set[bytes] = set()
    for server in rounds.members:
        if received[server]:
            with rounds.blaming(server):
                check = partial(_upheld, desk, union.envelopes, server, received[server])
                faulted.update(await party.compute(check))
    return faulted


def _complain(desk: Desk, union: Union[Bits]) -> bytes:
    bad = sorted(digest for digest, found in union.verdicts.items() if isinstance(found, Refused))
    layout, y = desk._layout, desk._exponent
    return b"".join(make_complaint(layout, union.envelopes[d], desk.server, y) for d in bad)


def _upheld(
    desk: Desk, envelopes: Mapping[bytes, Envelope], server: int, message: bytes
) -> list[bytes]:
    complaints = wire.pieces(message, COMPLAINT_SIZE)
    digests = [complaint[: wire.DIGEST_SIZE] for complaint in complaints]
    if len(envelopes.keys() & digests) < len(digests):
        raise InputError("it complained twice of a submission, or of one that no server holds")
    for digest, complaint in zip(digests, complaints, strict=True):
        check_complaint(desk._layout, envelopes[digest], server, complaint)
    return digests


def _decide(desk: Desk, union: Union[Bits], faulted: Collection[bytes]) -> Listing:
    """In the order of the roll, or else of the names."""
    by_name: dict[str, list[Envelope]] = {}
    for _, envelope in sorted(union.envelopes.items()):
        by_name.setdefault(envelope.name, []).append(envelope)
    entries = []
    for name in sorted(by_name) if desk.event.roll is None else desk.event.roll:
        submissions = by_name.get(name, [])
        for envelope in submissions:
            status = _rivalry(submissions) or ("share" if envelope.digest in faulted else ACCEPTED)
            holders = tuple(union.holders[envelope.digest])
            entries.append(Entry(name, envelope.digest, status, holders))
    return Listing(tuple(entries))


def _rivalry(submissions: Sequence[Envelope]) -> str | None:
    """Why a name with several submissions is left out. Only with one key is the client at fault."""
    if len(submissions) == 1:
        return None
    return "conflict" if len({envelope.key for envelope in submissions}) == 1 else "contested"


def _join(
    desk: Desk, accepted: Sequence[Envelope], verdicts: Mapping[bytes, Bits | Refused]
) -> Committed | None:
    if not accepted:
        return None
    layout = desk._layout
    parts = [
        found if isinstance(found := verdicts.get(item.digest), Bits) else desk._bits(item)
        for item in accepted
    ]

    def by_party(server: int) -> Elements:
        encoded = b"".join(layout.commitment_bytes(item, server) for item in accepted)
        return layout.group.decode_elements(encoded)

    return Committed(
        layout.scheme.concatenate([part.opening for part in parts]),
        layout.group.concatenate_elements([part.commitments for part in parts]),
        cache(by_party),
    )
