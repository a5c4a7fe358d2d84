"""The three heights at which a test can see what parties send, and change one item of it.

* A *frame* is what a link writes, or a connection before it is a link's.
* A *message* is what `Mesh.send` takes. Its sender remembers the true one, so the echo of a
  broadcast gives most changes away, before any proof is read.
* A *statement* is a part of a round that goes to all, or a file of the mix-net's. Its sender tells
  everyone the same lie and echoes that, so only the protocol's own checks can notice.
"""

import sys
from collections import defaultdict, deque
from dataclasses import dataclass, replace

from selftrust import Channel
from selftrust.broadcast import Rounds
from selftrust.net import Mesh
from selftrust.net.connection import Connection
from selftrust.net.frames import Kind
from selftrust.net.hello import Hello
from selftrust.net.memory import MemoryWire
from selftrust.net.notices import _Reason
from selftrust.protocols.mixnet import transfer

FRAME, MESSAGE, STATEMENT = "frame", "message", "statement"


@dataclass(frozen=True)
class Item:
    level: str
    sender: int
    receiver: int | None
    """`None` for a statement."""
    labels: tuple
    """Of the parts of its round. A frame has its kind, and its purpose or reason if any."""
    site: str
    """On a channel, the functions that sent it. For a frame, whether no session has begun."""
    data: bytes
    head: int = 0
    """The length of what comes before its content."""

    @property
    def kind(self):
        return self.level, self.labels, self.site


def tap(level, alter, patch, world):
    """Each item at that level is replaced by the list `alter(item)`."""
    if level == FRAME:
        _tap_frames(patch, alter)
    else:
        (_tap_messages if level == MESSAGE else _tap_statements)(patch, world, alter)


def _tap_frames(patch, alter):
    def tap_writes(kind, place):
        honest = kind.write

        def write(wire, data):
            sender, receiver, site = place(wire)
            for piece in alter(Item(FRAME, sender, receiver, _frame_labels(data), site, data, 5)):
                honest(wire, piece)

        patch.setattr(kind, "write", write)

    tap_writes(MemoryWire, lambda wire: (wire.reverse.link.party, wire.link.party, ""))
    tap_writes(
        Connection, lambda tls: (tls._events.me, tls.party, "" if tls.attached else "in set-up")
    )


def _frame_labels(data):
    kind = Kind(data[0])
    if kind is Kind.HELLO:
        return kind.name, Hello.decode(data[5:]).purpose.name
    return (kind.name, _Reason(data[5]).name) if kind is Kind.NOTICE else (kind.name,)


def _tap_messages(patch, world, alter):
    sites, honest_round, honest_send, sending = _Sites(patch), Rounds._send, Mesh.send, []

    def send_round(rounds, peer, posts, *header):
        labels, site = tuple(sorted({post.label for post in posts})), sites.of_round(rounds)
        # The header, with the first part's length if the body follows in the same message.
        sending[:] = [(labels, site, 69), ((*labels, "long body"), site, 4)]
        try:
            return honest_round(rounds, peer, posts, *header)
        finally:
            sending.clear()

    def send(mesh, to, stream, data):
        direct = not sending and (("direct",), sites.of_direct(mesh.me, to, stream), 16)
        labels, site, head = direct or sending.pop(0)
        for piece in alter(Item(MESSAGE, mesh.me, to, labels, site, bytes(data), head)):
            honest_send(mesh, to, stream, piece)

    patch.setattr(Rounds, "_send", send_round)
    patch.setattr(Mesh, "send", send)


def _tap_statements(patch, world, alter):
    sites, honest_exchange, honest_manifest = _Sites(patch), Rounds.exchange, transfer._manifest

    def told(rounds, post):
        said = set(post.messages.values())
        if not (post.public or post.label == "broadcast") or not any(said):
            return post
        item = Item(STATEMENT, rounds.me, None, (post.label,), sites.of_round(rounds), *said)
        [lie] = alter(item)
        return replace(post, messages=dict.fromkeys(post.messages, lie))

    def exchange(rounds, posts):
        return honest_exchange(rounds, [told(rounds, post) for post in posts])

    def manifest(files):
        """The sender goes on to send what is in this list."""
        for k, data in enumerate(files):
            site = f"file {k} after {sites.latest[world.acting]}"
            [files[k]] = alter(Item(STATEMENT, world.acting, None, ("file",), site, bytes(data)))
        return honest_manifest(files)

    patch.setattr(Rounds, "exchange", exchange)
    patch.setattr(transfer, "_manifest", manifest)


class _Sites:
    """On a channel all rounds have the same few labels. Their callers tell them apart."""

    def __init__(self, patch):
        self.latest = defaultdict(lambda: "the start")
        self._rounds, self._direct = {}, defaultdict(deque)
        honest_broadcast, honest_send = Channel.broadcast, Channel.send

        def broadcast(channel, *arguments):
            self.latest[channel.id] = _callers()
            self._rounds[channel.id, channel._rounds._stream] = self.latest[channel.id]
            return honest_broadcast(channel, *arguments)

        def send(channel, to, data):
            self._direct[channel.id, to, channel._stream].append(_callers())
            return honest_send(channel, to, data)

        patch.setattr(Channel, "broadcast", broadcast)
        patch.setattr(Channel, "send", send)

    def of_round(self, rounds):
        return self._rounds.get((rounds.me, rounds._stream), "")

    def of_direct(self, sender, receiver, stream):
        return self._direct[sender, receiver, stream].popleft()


def _callers():
    """The two innermost, apart from the helpers that all steps of the mix-net use."""
    frame, names = sys._getframe(2), []
    while len(names) < 2 and (module := frame.f_globals["__name__"]) != "selftrust.launch.hosts":
        if not module.endswith(".committee"):
            names.append(f"{frame.f_code.co_name}:{frame.f_lineno}")
        frame = frame.f_back
    return " in ".join(names)
