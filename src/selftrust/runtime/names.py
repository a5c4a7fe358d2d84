"""A session's forks, or its channels, by name.

A program may come back to any name, and must then go on where it stopped: nothing may be used
twice, and the peers expect the same places and material. So a name is never forgotten, but its
state shrinks to a note once nothing refers to its user. When that happens differs between parties,
which is why a note must lose nothing.
"""

from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakValueDictionary

Name = tuple[str, ...]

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
        self._recent: list[U] = []
        """So that a loop which asks for one name does not make a user each time."""
        self._states: dict[Name, S] = {}
        self._notes: dict[Name, Any] = {}
        self._room = FEW_NAMES

    def get(self, name: Name) -> U:
        if (user := self._users.get(name)) is None:
            if name not in self._states:
                self._add(name)
            user = self._users[name] = self._make_user(self._states[name])
            self._recent.append(user)
        return user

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
        self._recent.clear()
        for name, state in list(self._states.items()):
            if name not in self._users and (note := state.note()) is not None:
                self._notes[name] = note
                del self._states[name]
        # Doubling keeps the work linear for a program that holds on to all of its names.
        self._room = FEW_NAMES + 2 * len(self._states)
