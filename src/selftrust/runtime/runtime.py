"""The object that a program is given."""

import asyncio
import inspect
import operator
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, overload
from weakref import WeakValueDictionary

from twisted.internet.defer import Deferred

from selftrust.errors import UsageError
from selftrust.groups import Group
from selftrust.runtime import shapes
from selftrust.runtime.channel import Channel, ChannelState, prepare_broadcast
from selftrust.runtime.graph import Node, Operation
from selftrust.runtime.inputs import read_input, record_input
from selftrust.runtime.material import Needs
from selftrust.runtime.names import Name, Names
from selftrust.runtime.operations import Input, OpenToAll, OpenToSome, Rand
from selftrust.runtime.players import Players, as_players, is_one
from selftrust.runtime.promise import Promise
from selftrust.runtime.public import Public
from selftrust.runtime.scheduler import RuntimeState, Scheduler
from selftrust.runtime.secret import Secret
from selftrust.runtime.session import Session
from selftrust.runtime.share import Share
from selftrust.runtime.stats import Stats
from selftrust.runtime.tensor import Tensor


class _Family:
    """A session's runtimes and channels."""

    def __init__(self, session: Session) -> None:
        self.runtimes: WeakValueDictionary[Name, Runtime] = WeakValueDictionary()
        self.schedulers = Names(partial(RuntimeState, session), Scheduler)
        self.channels = Names(partial(ChannelState, session), Channel)


class Runtime:
    """One party's view of a joint computation.

    Every party runs the same program. Operations on secrets only record work. When the program
    awaits a result, all recorded work runs, with as much of it as possible in each round.
    """

    def __init__(self, session: Session, name: Name = (), family: _Family | None = None) -> None:
        self._session = session
        self._name = name
        self._family = family or _Family(session)
        self._scheduler = self._family.schedulers.get(name)

    def __repr__(self) -> str:
        return f"<Runtime of party {self.id} among {self.num_players}>"

    @property
    def id(self) -> int:
        """This party's number. Parties count from 1."""
        return self._session.mesh.me

    @property
    def players(self) -> list[int]:
        """The numbers of the session's parties, in order. Absent parties leave gaps."""
        return list(self._session.mesh.members)

    @property
    def num_players(self) -> int:
        """How many parties the session has."""
        return len(self._session.mesh.members)

    @property
    def names(self) -> dict[int, str]:
        """The name of each party of the roster, by its number. This party's is `names[id]`."""
        if self._session.credentials is None:
            raise UsageError("the session was started without a roster")
        _, roster = self._session.credentials()
        return {number: card.name for number, card in enumerate(roster.cards, 1)}

    @property
    def args(self) -> list[str]:
        """This party's own arguments. They are never sent or compared."""
        return self._session.args

    @property
    def group(self) -> Group:
        """The group of the commitments. Shares are numbers modulo its order."""
        return self._scheduler.group

    @property
    def stats(self) -> Stats:
        """What this party has spent so far, in the whole session."""
        return self._session.stats

    @overload
    def input(
        self, inputters: int, value: Any = None, *, shape: int | Sequence[int] = ()
    ) -> Share: ...

    @overload
    def input(
        self, inputters: Iterable[int], value: Any = None, *, shape: int | Sequence[int] = ()
    ) -> list[Share]: ...

    def input(
        self, inputters: Players, value: Any = None, *, shape: int | Sequence[int] = ()
    ) -> Share | list[Share]:
        """Field elements from one party, or a list of them from a sequence of parties.

        An inputter passes its value, an integer or an array of `shape`. Another party's value is
        ignored. It takes two rounds and no triples.
        """
        owners, sizes = as_players(inputters, self.players, "inputters"), shapes.as_shape(shape)
        values = read_input(value, sizes) if self.id in owners else []
        shares = [Share(record_input(self._scheduler, Input(i), values, sizes)) for i in owners]
        return shares[0] if is_one(inputters) else shares

    def random_share(self, shape: int | Sequence[int] = ()) -> Share:
        """Uniform field elements that no party knows. Online it takes no round."""
        return Share(Tensor.produce(self._scheduler, Rand(), (), shapes.as_shape(shape)))

    def open(self, x: Any, receivers: Players | None = None) -> Deferred[Any]:
        """Reveal a secret, or a list of secrets, to the receivers; by default to all parties.

        The result is a verified number, or nested lists of them, and `None` at a party that is no
        receiver. It takes at most three rounds, or four for a subset, and no triples.
        """
        members = self._session.mesh.members
        chosen = members if receivers is None else as_players(receivers, members, "receivers")
        operation = (
            OpenToAll() if len(chosen) == len(members) else OpenToSome(tuple(sorted(chosen)))
        )
        read = self._record_opening(x, operation)
        return self._scheduler.result(read if self.id in chosen else lambda: None)

    output = open

    def _record_opening(self, x: Any, operation: Operation) -> Callable[[], Any]:
        """Record the opening of `x`, and give the function that reads it after the flush."""
        if isinstance(x, list | tuple):
            parts = [self._record_opening(item, operation) for item in x]
            return lambda: [read() for read in parts]
        if not isinstance(x, Secret):
            # Opening it like a secret makes the parties find out if they differ on it.
            public = Public.of(x)
            Tensor.constant(self._scheduler, public).apply(operation)
            return lambda: shapes.nest(public.values, public.shape)
        node = Tensor.of(self._scheduler, x._tensor).apply(operation).node
        x._declare_reading()
        return lambda: shapes.nest(x._decode(node.opened()), x.shape)

    def broadcast(
        self, senders: Players, receivers: Players | None, message: object = None
    ) -> Deferred[Any]:
        """Send bytes or a JSON-like value so that all receivers get the same, or none goes on.

        The result is the message of one sender or a list for a sequence of senders, and `None` at
        a party that is no receiver. `receivers=None` means all parties. It takes two rounds.
        """
        operation, result = prepare_broadcast(self._session, senders, receivers, message)
        node = self._scheduler.record(Node(operation, (), 1))
        return self._scheduler.result(lambda: result(node.value))

    def preprocess(self, triples: int = 0, random_bits: int = 0) -> Deferred[None]:
        """Run all recorded work, and leave at least this much material ready for what follows.

        Stored material counts, and is not spent by this. An ordering of m bits takes m random bits,
        and the rest of its cost as triples.
        """
        counts = [operator.index(count) for count in (triples, random_bits)]
        if min(counts) < 0:
            raise UsageError("an amount of material cannot be negative")
        return self._scheduler.reserve(Needs(triples=counts[0], bits=counts[1]))

    def synchronize(self) -> Deferred[None]:
        """Run all recorded work, settle its checks and wait for every party: up to two rounds."""
        return self._scheduler.settle()

    def gather(self, *coroutines: Awaitable[Any]) -> Deferred[list[Any]]:
        """Run the coroutines in shared rounds, and give their results in order.

        The next flush starts when each has ended or waits for this runtime. So one that waits
        for anything else, a channel included, holds the others up.

        The runtime's own Deferreds may be among them, but no others, and no tasks. The first to
        raise cancels the rest.
        """
        if not all(map(inspect.isawaitable, coroutines)):
            raise UsageError(
                "gather takes coroutines as separate arguments: rt.gather(f(), g()), "
                "or rt.gather(*a_list)"
            )
        if any(map(_is_under_way, coroutines)):
            raise UsageError(
                "gather cannot keep a task or a Deferred in step; pass the coroutine itself, "
                "as in rt.gather(f(), g())"
            )
        return self._scheduler.gather(coroutines)

    def fork(self, name: str) -> "Runtime":
        """An independent runtime on the same connections, with its own secrets and material.

        Forks are matched by name, so parties may start and run them in any order.
        """
        path, family = (*self._name, "fork", _checked(name)), self._family
        if (fork := family.runtimes.get(path)) is None:
            fork = family.runtimes[path] = Runtime(self._session, path, family)
            family.schedulers.hold(fork)
        return fork

    def channel(self, name: str) -> Channel:
        """The channel of that name, for a protocol of one's own."""
        return self._family.channels.get((*self._name, "channel", _checked(name)))

    def inbox(
        self,
        event: Any,
        *,
        bits: int | None = None,
        signed: bool | None = None,
        shape: int | Sequence[int] | None = None,
        roll: Mapping[str, bytes] | None = None,
        terms: bytes | None = None,
        capacity: int | None = None,
        store: str | os.PathLike[str] | None = None,
    ) -> Any:
        """A `selftrust.clients.Inbox` for the inputs of outside clients. Making one is local.

        `event` is an `Event`, or a name from which the keywords and this session make one.
        `store` is a folder of this server's, in which submissions outlast a crash.
        """
        if self._session.make_inbox is None or self._session.closed:
            raise UsageError("the session is over, or was started without this party's key")
        given = {"bits": bits, "signed": signed, "shape": shape, "roll": roll, "terms": terms}
        given["capacity"] = capacity
        settings = {name: value for name, value in given.items() if value is not None}
        return self._session.make_inbox(self, event, store, settings)

    def _finish(self) -> list[Deferred[None]]:
        """Run the work whose results nobody here awaited: another party may be waiting for it."""
        waits = [scheduler.finish() for scheduler in self._family.schedulers.in_use()]
        return [wait for wait in waits if wait is not None]


def _is_under_way(awaitable: Awaitable[Any]) -> bool:
    """Whether it may be code that has started already, outside any lane of the scheduler's."""
    return isinstance(awaitable, Deferred | asyncio.Future) and not isinstance(awaitable, Promise)


def _checked(name: str) -> str:
    if not isinstance(name, str):
        raise UsageError(f"a name is a string, not a {type(name).__name__}")
    return name
