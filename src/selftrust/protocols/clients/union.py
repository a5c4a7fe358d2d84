"""At the close, every server comes to hold all that any of them holds."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from selftrust.broadcast import Rounds
from selftrust.errors import InputError, SetupMismatch
from selftrust.groups.reader import Reader
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.envelope import Envelope, Refused, unwrap
from selftrust.protocols.clients.intake import Intake

T = TypeVar("T")
Compute = Callable[[Callable[[], Any]], Awaitable[Any]]

FORWARD_BYTES = 4 << 20
"""What one server forwards to another in one round, unless a single submission is larger."""
_LABEL = wire.Label("close", 1)


@dataclass(frozen=True)
class Union(Generic[T]):
    """All by the intake's labels, which are the digests unless it says otherwise."""

    envelopes: dict[bytes, Envelope]
    holders: dict[bytes, list[int]]
    verdicts: dict[bytes, T | Refused]
    """On those that were new to this server. A refusal here is one that it alone could make."""


async def unite(
    rounds: Rounds, compute: Compute, intake: Intake[Any, T], private: str | None = None
) -> Union[T]:
    """Close the intake, and exchange what is missing. Two rounds, and more if anything is.

    A forwarded submission that is refused is its forwarder's fault, unless the reason is `private`.
    """
    await compare_events(rounds, intake)
    envelopes: dict[bytes, Envelope] = await compute(intake._holdings)
    holders = await exchange_inventories(rounds, sorted(envelopes), intake.event.capacity)
    union = await pool(rounds, compute, intake, envelopes, holders, private)
    _refuse_double_holdings(rounds, union.envelopes, union.holders)
    return union


async def pool(
    rounds: Rounds,
    compute: Compute,
    intake: Intake[Any, T],
    mine: Mapping[bytes, Envelope],
    holders: dict[bytes, list[int]],
    private: str | None = None,
    most_each: int | None = None,
) -> Union[T]:
    """All that the servers have listed. None may forward more than `most_each` of one name."""
    envelopes, brought = dict(mine), Counter[tuple[int, str]]()

    # Each submission comes from its first holder, to each server that lacks it.
    owed: dict[tuple[int, int], list[bytes]] = {}
    for digest, servers in holders.items():
        for server in set(rounds.members).difference(servers):
            owed.setdefault((servers[0], server), []).append(digest)
    verdicts: dict[bytes, T | Refused] = {}
    step = max(1, FORWARD_BYTES // intake.max_size)
    for start in range(0, max(map(len, owed.values()), default=0), step):
        due = {pair: digests[start : start + step] for pair, digests in owed.items()}
        outgoing = {to: _pack(envelopes, due.get((rounds.me, to), [])) for to in rounds.peers}
        wanted = {peer: due.get((peer, rounds.me), []) for peer in rounds.peers}
        limits = {peer: len(digests) * (4 + intake.max_size) for peer, digests in wanted.items()}
        received = await rounds.whisper("submissions", outgoing, limits, exact=False)
        for peer, digests in wanted.items():
            with rounds.blaming(peer):
                judged = await compute(partial(_judge, intake, received[peer], digests, private))
            for digest, (envelope, verdict) in zip(digests, judged, strict=True):
                envelopes[digest], verdicts[digest] = envelope, verdict
                brought[peer, envelope.name] += 1
                if most_each is not None and (number := brought[peer, envelope.name]) > most_each:
                    deed = f"it lists at least {number:,} submissions of {envelope.name}"
                    raise rounds.accuse([peer], deed)
    return Union(envelopes, holders, verdicts)


async def compare_events(rounds: Rounds, intake: Intake[Any, Any]) -> None:
    """It comes first, since the sizes that later rounds allow depend on the event."""
    mine = _LABEL.line + intake.event.digest
    theirs = await rounds.announce("event", mine, dict.fromkeys(rounds.peers, 256), exact=False)
    if others := [peer for peer in rounds.peers if theirs[peer] != mine]:
        raise SetupMismatch(
            f"{rounds.describe(others[0])} is closing another event than "
            f"{rounds.describe(rounds.me)}; all need the same name, range, roll and terms",
            others,
        )


async def exchange_inventories(
    rounds: Rounds, digests: Sequence[bytes], capacity: int
) -> dict[bytes, list[int]]:
    """The holders of each submission, once the events have been compared."""
    limits = dict.fromkeys(rounds.peers, capacity * wire.DIGEST_SIZE)
    received = await rounds.announce("inventory", b"".join(digests), limits, exact=False)
    holders: dict[bytes, list[int]] = {}
    for server in rounds.members:
        with rounds.blaming(server):
            listed = wire.pieces(received[server], wire.DIGEST_SIZE)
            if listed != sorted(set(listed)):
                raise InputError("its list of submissions is out of order, or repeats one")
        for digest in listed:
            holders.setdefault(digest, []).append(server)
    return holders


def _pack(envelopes: Mapping[bytes, Envelope], digests: Sequence[bytes]) -> bytes:
    submissions = [envelopes[digest].data for digest in digests]
    return b"".join(len(data).to_bytes(4) + data for data in submissions)


def _judge(
    intake: Intake[Any, T], message: bytes, digests: Sequence[bytes], private: str | None
) -> list[tuple[Envelope, T | Refused]]:
    reader = Reader(wire.CURVE, message)
    submissions = [reader.take(wire.read_number(reader, 4)) for _ in digests]
    reader.finish()
    try:
        envelopes = [unwrap(intake.event, data, intake.max_size) for data in submissions]
        verdicts = intake._check_forwarded(envelopes)
        for verdict in verdicts:
            if isinstance(verdict, Refused) and verdict.reason != private:
                raise verdict
    except Refused as refusal:
        raise InputError(f"it forwarded a submission that no server may take: {refusal}") from None
    if list(map(intake._label, envelopes)) != list(digests):
        raise InputError("it forwarded a submission other than the one it listed")
    return list(zip(envelopes, verdicts, strict=True))


def _refuse_double_holdings(
    rounds: Rounds, envelopes: Mapping[bytes, Envelope], holders: Mapping[bytes, Sequence[int]]
) -> None:
    """So a server that brings a second submission for a name has to disown the first."""
    seen = set()
    for digest, servers in holders.items():
        name = envelopes[digest].name
        for server in servers:
            if (server, name) in seen:
                raise rounds.accuse([server], f"it lists two submissions of {name}")
            seen.add((server, name))
