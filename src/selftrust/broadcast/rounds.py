"""Rounds in which every party sends one message to every other.

A round's message is a header and the sender's part of each post. The header has

* a tag of the run, the stream, the round's number, the sender and the receiver, against replay;
* the hash of all that was announced in earlier rounds, so that every round is a sync point of
  the echo broadcast;
* a hash of what the round is for, which tells a program that diverged from one that cheats.

All headers are checked before any part is read. Whoever is then blamed for a part has shown
that it saw the same announcements as this party, and so cannot be another cheater's victim.
"""

import hashlib
import struct
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from selftrust.broadcast.lockstep import Lockstep, Post
from selftrust.errors import CheatingDetected, InputError, SetupMismatch, VerificationError
from selftrust.groups import tuple_hash
from selftrust.net import Mesh

T = TypeVar("T")

_HEADER = struct.Struct("<16s32s16s?")
_PLACE = struct.Struct("<QBB")
_LENGTH = struct.Struct("<I")
_INLINE = 60_000
"""A longer body follows as a message of its own. Its size is then judged only after the header
has shown that the sender is in the same round of the same program."""


class Bookmark(NamedTuple):
    """How far a series of rounds has come."""

    position: int
    contexts: int
    agreed: bool
    topic: bytes
    transcript: "hashlib._Hash"


class Rounds:
    """One ordered series of rounds, with its own positions and transcript."""

    def __init__(
        self, mesh: Mesh, run_id: bytes, name: Sequence[str], on_round: Callable[[int], None]
    ) -> None:
        self.me, self.members, self.peers = mesh.me, mesh.members, mesh.peers
        self.describe = mesh.describe
        self.topic = b""
        """What the coming rounds are for. A peer with another topic runs another program."""
        self.agreed = True
        """Whether all parties are known to have seen the same announcements."""
        self.tasks = Lockstep()
        self._mesh = mesh
        self._id = tuple_hash("rounds", run_id, name)
        self._stream = tuple_hash("stream", name)[:16]
        self._on_round = on_round
        self._transcript = hashlib.sha256(self._id)
        self._position = 0
        self._contexts = 0
        self._first_limits = dict.fromkeys(self.peers, _HEADER.size + _INLINE)

    def bookmark(self) -> Bookmark | None:
        """None if nothing has happened yet. No protocol may be running."""
        if not (self._position or self._contexts or self.topic):
            return None
        return Bookmark(self._position, self._contexts, self.agreed, self.topic, self._transcript)

    def resume(self, bookmark: Bookmark | None) -> None:
        """Go on in place of the series of the same name that left the bookmark."""
        if bookmark is not None:
            self._position, self._contexts, self.agreed, self.topic, self._transcript = bookmark

    def context(self, label: str) -> bytes:
        """A hash of the run, this place in it and all announcements so far. No two are alike."""
        self._contexts += 1
        return tuple_hash(label, self._id, self._contexts, self._transcript.digest())

    def announce(
        self, label: str, data: bytes, sizes: Mapping[int, int] | None = None, *, exact: bool = True
    ) -> Post:
        """Broadcast `data`. Awaiting gives every member's data, this party's included.

        Each peer's has the length of `data` unless `sizes` says otherwise. That all parties got
        the same is known only after the next round.
        """
        sizes = dict.fromkeys(self.peers, len(data)) if sizes is None else sizes
        return Post(label, dict.fromkeys(self.members, data), sizes, exact, public=True)

    def whisper(
        self,
        label: str,
        messages: Mapping[int, bytes],
        sizes: Mapping[int, int] | None = None,
        *,
        exact: bool = True,
    ) -> Post:
        """Send each party its own message. Awaiting gives what each member sent to this party.

        Each peer's has the length of the one sent to it unless `sizes` says otherwise.
        """
        sizes = {to: len(data) for to, data in messages.items()} if sizes is None else sizes
        return Post(label, messages, sizes, exact)

    def sync(self) -> Post:
        """A round with no content, after which all earlier announcements are agreed."""
        return Post("sync", {}, {})

    def blaming(self, party: int) -> AbstractContextManager[None, None]:
        """Turn bytes that do not decode or verify in the block into an accusation of `party`."""
        return _Blame(self, party)

    def accuse(self, parties: Sequence[int], deed: str) -> CheatingDetected:
        names = " and ".join(map(self.describe, parties))
        return CheatingDetected(f"{names} broke the protocol: {deed}", parties)

    async def run(self, protocol: Coroutine[Any, Any, T]) -> T:
        """Run one protocol to its end."""
        results: list[T] = []

        async def task() -> None:
            results.append(await protocol)

        self.tasks.start(task())
        try:
            while posts := await self.tasks.advance():
                await self.exchange(posts)
        finally:
            self.tasks.abandon()
        return results[0]

    async def exchange(self, posts: Sequence[Post]) -> None:
        """Run the round that the tasks wait for."""
        transcript = self._transcript.digest()
        labels = "\n".join([post.label for post in posts]).encode()
        topic = hashlib.sha256(self.topic + labels).digest()[:16]
        sent = 0
        for peer in self.peers:
            sent += self._send(peer, posts, transcript, topic)
        self._on_round(sent)
        bodies = await self._receive(posts, transcript, topic)

        replies = self._split(bodies, posts)
        self._position += 1
        self.agreed = True
        record = self._transcript.update
        record(topic)
        for k, post in enumerate(posts):
            if post.public:
                self.agreed = False
                for data in replies[k].values():
                    record(_LENGTH.pack(len(data)))
                    record(data)
        self.tasks.answer(replies)

    def _tag(self, sender: int, receiver: int) -> bytes:
        place = _PLACE.pack(self._position, sender, receiver)
        return hashlib.sha256(self._id + place).digest()[:16]

    def _send(self, peer: int, posts: Sequence[Post], transcript: bytes, topic: bytes) -> int:
        pieces: list[bytes] = []
        for post in posts:
            data = post.messages.get(peer, b"")
            pieces += _LENGTH.pack(len(data)), data
        body = b"".join(pieces)
        inline = len(body) <= _INLINE
        header = _HEADER.pack(self._tag(self.me, peer), transcript, topic, inline)
        if inline:
            self._mesh.send(peer, self._stream, header + body)
        else:
            self._mesh.send(peer, self._stream, header)
            self._mesh.send(peer, self._stream, body)
        return len(header) + len(body)

    async def _receive(
        self, posts: Sequence[Post], transcript: bytes, topic: bytes
    ) -> dict[int, bytes]:
        bodies, limits, disagreeing, diverged = {}, {}, [], []
        messages = await self._collect(self._first_limits)
        for peer, message in messages.items():
            if len(message) < _HEADER.size or not message.startswith(self._tag(peer, self.me)):
                raise self.accuse([peer], "its message is cut, or belongs to another run or round")
            _, their_transcript, their_topic, inline = _HEADER.unpack_from(message)
            if their_transcript != transcript:
                disagreeing.append(peer)
            if their_topic != topic:
                diverged.append(peer)
            if inline:
                bodies[peer] = message[_HEADER.size :]
            elif len(message) == _HEADER.size:
                limits[peer] = sum(_LENGTH.size + post.sizes.get(peer, 0) for post in posts)
            else:
                raise self.accuse([peer], "its message is too long")
        if disagreeing:
            raise CheatingDetected(
                f"{self.describe(disagreeing[0])} and {self.describe(self.me)} disagree on what "
                "was broadcast; some party sent different values to different parties, or lies "
                "about it"
            )
        if diverged:
            raise SetupMismatch(
                f"the programs diverged: {self.describe(diverged[0])} is not doing what "
                f"{self.describe(self.me)} is. All parties must record the same operations, with "
                "the same public numbers and as many inputs, and await at the same places, also "
                "where only some receive the result",
                diverged,
            )
        if limits:
            bodies |= await self._collect(limits)
        return bodies

    async def _collect(self, limits: Mapping[int, int]) -> dict[int, bytes]:
        """One message of each of these peers. All are awaited, even after one has failed."""
        outcomes: dict[int, Any] = {}
        complete: Deferred[None] | None = None

        def arrived(peer: int, outcome: bytes | Failure) -> None:
            outcomes[peer] = outcome
            if complete is not None and len(outcomes) == len(limits):
                complete.callback(None)

        for peer, limit in limits.items():
            self._mesh.expect(peer, self._stream, limit, partial(arrived, peer))
        if len(outcomes) < len(limits):
            complete = Deferred()
            await complete
        messages = {}
        for peer in limits:
            messages[peer] = outcome = outcomes[peer]
            if isinstance(outcome, Failure):
                outcome.raiseException()
        return messages

    def _split(self, bodies: Mapping[int, bytes], posts: Sequence[Post]) -> list[dict[int, bytes]]:
        """For each post, every member's part, in the order of the members."""
        replies, ends = [], dict.fromkeys(self.peers, 0)
        for post in posts:
            parts = dict.fromkeys(self.members, post.messages.get(self.me, b""))
            for peer, end in ends.items():
                body, start = bodies[peer], end + _LENGTH.size
                size = int.from_bytes(body[end:start], "little")
                end, expected = start + size, post.sizes.get(peer, 0)
                if end > len(body) or size > expected or (post.exact and size < expected):
                    deed = f"its message for '{post.label}' has the wrong length"
                    raise self.accuse([peer], deed)
                parts[peer], ends[peer] = body[start:end], end
            replies.append(parts)
        for peer, end in ends.items():
            if end != len(bodies[peer]):
                raise self.accuse([peer], "its message is too long")
        return replies


class _Blame:
    """A class, as it is entered for each peer in many rounds and a generator costs far more."""

    def __init__(self, rounds: Rounds, party: int) -> None:
        self._rounds, self._party = rounds, party

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, (InputError, VerificationError)):
            raise self._rounds.accuse([self._party], str(error)) from None


def of_party(context: bytes, party: int) -> bytes:
    """A context, bound to the party that speaks in it."""
    return context + bytes([party])
