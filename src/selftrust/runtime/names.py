"""A session's forks, or its channels, by name.

A program may come back to any name, and must then go on where it stopped: nothing may be used
twice, and the peers expect the same places and material. So a name is never forgotten, but its
state shrinks to a note once nothing refers to its user. When that happens differs between parties,
which is why a note must lose nothing.
"""

from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakValueDictionary, getweakrefcount, ref

Name = tuple[str, ...]
_Marks = tuple[int, int]

FEW_NAMES = 16
"""A program with no more than these never has a note taken."""


class State(Protocol):
    """All that lasts of one name. Whatever is at work on it must refer to its user."""

    def note(self) -> Any:
        """What `resume` needs, or None if work is unfinished. A state ends with its note."""

    def resume(self, note: Any) -> None:
        """Make a new state go on where the old one stopped."""


S = TypeVar("S", bound=State)
U = TypeVar("U")


class Names(Generic[S, U]):
    """It lives on the host."""

    def __init__(self, make_state: Callable[[Name], S], make_user: Callable[[S], U]) -> None:
        self._make_state, self._make_user = make_state, make_user
        self._users: WeakValueDictionary[Name, U] = WeakValueDictionary()
        self._held: list[tuple[object, _Marks]] = []
        """The users and what wraps them. Left to the garbage collector, one would count as gone
        though a finaliser may still hand it back to the program."""
        self._states: dict[Name, S] = {}
        self._notes: dict[Name, Any] = {}
        self._room = FEW_NAMES

    def get(self, name: Name) -> U:
        if (user := self._users.get(name)) is None:
            if name not in self._states:
                self._add(name)
            user = self._users[name] = self._make_user(self._states[name])
            self.hold(user)
        return user

    def hold(self, handle: object) -> None:
        """Keep a new user or wrapper for as long as the program could tell it from another."""
        self._held.append((handle, _marks(handle)))

    def in_use(self) -> list[U]:
        return list(self._users.values())

    def _add(self, name: Name) -> None:
        if len(self._states) >= self._room:
            self._take_notes()
        state = self._make_state(name)
        if name in self._notes:
            state.resume(self._notes[name])
        self._states[name] = state
        self._notes.pop(name, None)  # Last, or an error above would let the name start anew.

    def _take_notes(self) -> None:
        self._let_go()
        for name, state in list(self._states.items()):
            if name not in self._users and (note := state.note()) is not None:
                self._notes[name] = note
                del self._states[name]
        # Doubling keeps the work linear for a program that holds on to all of its names.
        self._room = FEW_NAMES + 2 * len(self._states)

    def _let_go(self) -> None:
        """Drop what nothing else refers to, the latest first, as a wrapper refers to its user."""
        kept = []
        while self._held:
            handle, marks = self._held.pop()
            if _marks(handle) == marks:
                weak = ref(handle)
                del handle
                handle = weak()
            if handle is not None:
                kept.append((handle, marks))
        self._held = kept[::-1]


def _marks(handle: object) -> _Marks:
    """They change if a program sets an attribute on it, or makes it a key of a weak table."""
    return len(vars(handle)), getweakrefcount(handle)
