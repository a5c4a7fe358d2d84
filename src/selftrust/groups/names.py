"""The groups that have names."""

import difflib
from collections.abc import Callable, Iterable, Iterator

from selftrust.errors import UsageError
from selftrust.groups.group import Group
from selftrust.groups.ristretto import Ristretto255
from selftrust.options import fold_name

_RISTRETTO = Ristretto255()


def _families() -> Iterator[tuple[Iterable[str], Callable[[str], Group]]]:
    """Names with what makes their groups. A family is imported only if the search gets that far."""
    yield [_RISTRETTO.name], lambda name: _RISTRETTO
    from selftrust.groups import curves

    yield curves.NAMES, curves.curve
    from selftrust.groups import modular

    yield modular.NAMES, modular.named_group


def group_names() -> list[str]:
    """The names that `get_group` knows."""
    return [name for names, _ in _families() for name in names]


def get_group(name: str) -> Group:
    """The group of that name, in which case, hyphens and underscores do not count."""
    wanted = fold_name(name)
    for names, make in _families():
        for known in names:
            if fold_name(known) == wanted:
                return make(known)
    spellings = {fold_name(known): known for known in group_names()}
    near = difflib.get_close_matches(wanted, spellings, n=1)
    hint = f"did you mean {spellings[near[0]]}?" if near else "try P-256 or modp3072"
    raise UsageError(f"there is no group {name!r}; {hint}")
