"""The seam where a protocol of one's own plugs in."""

import hashlib
import struct
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NoReturn, TypeVar

from twisted.internet.defer import Deferred, DeferredLock

from selftrust.broadcast import Rounds, flip_coin
from selftrust.broadcast.rounds import Bookmark
from selftrust.broadcast.values import encode_value
from selftrust.errors import UsageError
from selftrust.groups import tuple_hash
from selftrust.groups.hashing import Part
from selftrust.net.frames import MAX_MESSAGE
from selftrust.runtime.operations import Broadcast
from selftrust.runtime.places import Lineage, SingleFile
from selftrust.runtime.players import Players, as_players, is_one
from selftrust.runtime.session import Session

T = TypeVar("T")

_TAG_SIZE = 16
MAX_SEND = MAX_MESSAGE - _TAG_SIZE
_POSITION = struct.Struct("<BBQ")


def prepare_broadcast(
    session: Session, senders: Players, receivers: Players | None, message: object
) -> tuple[Broadcast, Callable[[list[Any]], Any]]:
    """The operation for a program's arguments, and what turns its values into the result."""
    me, members = session.mesh.me, session.mesh.members
    sending = as_players(senders, members, "senders")
    receiving = members if receivers is None else as_players(receivers, members, "receivers")
    data = encode_value(message) if me in sending else b""

    def result(values: list[Any]) -> Any:
        if me not in receiving:
            return None
        return values[0] if is_one(senders) else values

    return Broadcast(sending, tuple(sorted(receiving)), data), result


class ChannelState:
    """What outlasts a `Channel`, and so all calls on it."""

    def __init__(self, session: Session, name: Sequence[str]) -> None:
        self.session, self.name = session, name
        self.rounds = Rounds(session.mesh, session.run_id, name, session.stats.online._count_round)
        self.callers = SingleFile(
            "two coroutines under gather are calling broadcast or coin on one channel; "
            "give each a channel of its own"
        )
        self.positions: dict[tuple[int, int], int] = {}
        """By sender and receiver, the number of direct messages so far."""

    def note(self) -> tuple[Bookmark | None, Lineage, bytes]:
        positions = (_POSITION.pack(*ends, count) for ends, count in self.positions.items())
        return self.rounds.bookmark(), self.callers.last, b"".join(positions)

    def resume(self, note: tuple[Bookmark | None, Lineage, bytes]) -> None:
        bookmark, self.callers.last, positions = note
        self.rounds.resume(bookmark)
        for sender, receiver, count in _POSITION.iter_unpack(positions):
            self.positions[sender, receiver] = count


class Channel:
    """Messages, broadcasts, coins and hashes that are bound to the run and to the channel's name.

    Channels do not wait for one another or for recorded work. Every party must call `broadcast`
    and `coin` on one channel in the same order.
    """

    def __init__(self, state: ChannelState) -> None:
        self._session = session = state.session
        self._mesh = session.mesh
        self._stats = session.stats.online
        self._id = tuple_hash("channel", session.run_id, state.name)
        self._stream = tuple_hash("direct", state.name)[:16]
        self._rounds, self._callers, self._positions = state.rounds, state.callers, state.positions
        self._turn = DeferredLock()

    @property
    def id(self) -> int:
        """This party's number."""
        return self._mesh.me

    @property
    def players(self) -> list[int]:
        """The numbers of the session's parties, in order."""
        return list(self._mesh.members)

    def describe(self, party: int) -> str:
        """How errors name a party: "party 2 (bob)"."""
        return self._mesh.describe(party)

    def send(self, to: int, data: bytes | memoryview) -> Deferred[None]:
        """Send bytes to one peer, privately. They arrive in the order of sending.

        Awaiting the result is optional: it fires as soon as the message is queued.
        """
        if not isinstance(data, bytes | bytearray | memoryview):
            raise UsageError(f"a channel sends bytes, not a {type(data).__name__}")
        if len(data) > MAX_SEND:
            raise UsageError(f"a message may have at most {MAX_SEND} bytes")
        to = self._peer(to, "receivers")
        message = self._next_tag(self._mesh.me, to) + data

        async def send() -> None:
            self._mesh.send(to, self._stream, message)
            self._stats.bytes_sent += len(message)

        return self._session.submit(send)

    def receive(self, sender: int, *, max_size: int) -> Deferred[bytes]:
        """The next message from `sender`. One longer than `max_size` is cheating."""
        if type(max_size) is not int or max_size < 0:
            raise UsageError("max_size must be a number of bytes")
        sender = self._peer(sender, "senders")
        tag = self._next_tag(sender, self._mesh.me)

        async def receive() -> bytes:
            with self._stats._timed():
                message = await self._mesh.receive(sender, self._stream, _TAG_SIZE + max_size)
            if not message.startswith(tag):
                raise self._rounds.accuse([sender], "its message belongs to another run or place")
            return message[_TAG_SIZE:]

        return self._session.submit(receive)

    def broadcast(
        self, senders: Players, receivers: Players | None, message: object = None
    ) -> Deferred[Any]:
        """As `Runtime.broadcast`, in this channel's own rounds."""
        operation, result = prepare_broadcast(self._session, senders, receivers, message)

        async def broadcast() -> Any:
            return result(await operation.deliver(self._rounds))

        return self._run(repr(operation), broadcast)

    def coin(self, nbytes: int) -> Deferred[bytes]:
        """Random bytes, the same at every party, that none could foresee or steer. Four rounds.

        Call it only after receiving every message that the coin is meant to challenge.
        """
        if type(nbytes) is not int or nbytes < 0:
            raise UsageError("a coin's size must be a number of bytes")

        async def coin() -> bytes:
            seed = await flip_coin(self._rounds)
            await self._rounds.sync()
            return hashlib.shake_256(seed).digest(nbytes)

        return self._run(f"coin {nbytes}", coin)

    def hash(self, label: str, *parts: Part) -> bytes:
        """32 bytes that depend on the run, the channel, the label and the parts. It is local.

        A part is bytes, a string, an integer, a vector of scalars or elements, or a list of parts.
        """
        return tuple_hash(label, self._id, *parts)

    def compute(self, function: Callable[[], T]) -> Deferred[T]:
        """Call `function` on a worker thread, while the peers are told that this party is busy.

        What it raises goes to whoever awaits the result, and does not end the session.

        The program's loop is free meanwhile, and the time counts as online work.
        """
        if not callable(function):
            raise UsageError("compute takes a function, as in channel.compute(lambda: f(x))")

        def attempt() -> Callable[[], T]:
            try:
                result = function()
            except Exception as error:
                return partial(_raise, error)
            return lambda: result

        async def compute() -> Callable[[], T]:
            with self._stats._timed():
                return await self._session.compute(attempt)

        return self._session.submit(compute).addCallback(lambda outcome: outcome())

    def abort(self, error: Exception) -> Deferred[NoReturn]:
        """End the session as if the program had raised `error`, even if it goes on to catch that.

        Awaiting the result raises `error`, or whatever has ended the session before.
        """
        if not isinstance(error, Exception):
            raise UsageError(f"abort takes an exception, not a {type(error).__name__}")

        async def abort() -> NoReturn:
            raise error

        return self._session.submit(abort)

    def _run(self, topic: str, protocol: Callable[[], Coroutine[Any, Any, T]]) -> Deferred[T]:
        async def run() -> T:
            async with self._turn:
                self._rounds.topic = topic.encode()
                with self._stats._timed():
                    return await self._rounds.run(protocol())

        self._callers.enter()
        return self._session.submit(run)

    def _peer(self, party: int, role: str) -> int:
        if not is_one(party) or party == self._mesh.me:
            raise UsageError("a channel sends to, and receives from, one other party at a time")
        return as_players(party, self._mesh.members, role)[0]

    def _next_tag(self, sender: int, receiver: int) -> bytes:
        position = self._positions.get((sender, receiver), 0)
        self._positions[sender, receiver] = position + 1
        place = bytes([sender, receiver]) + position.to_bytes(8)
        return hashlib.sha256(self._id + place).digest()[:_TAG_SIZE]


def _raise(error: Exception) -> NoReturn:
    raise error
