"""A choice among a list's columns, for the keys that never decrypt a row."""

import operator
from collections.abc import Iterable, Sequence

from selftrust.errors import UsageError
from selftrust.groups import tuple_hash
from selftrust.protocols.mixnet.elgamal import Ciphertexts
from selftrust.wording import counted


def choose_columns(ciphertexts: Ciphertexts, columns: Iterable[int] | None) -> list[int]:
    """A caller's choice, checked. By default it is all of them."""
    width = ciphertexts.width
    try:
        chosen = list(range(width) if columns is None else map(operator.index, columns))
    except TypeError:
        raise UsageError("columns must be a list or a range of whole numbers") from None
    if not chosen or len(set(chosen)) < len(chosen) or min(chosen) < 0 or max(chosen) >= width:
        raise UsageError(f"columns must be one or more different numbers from 0 to {width - 1:,}")
    return chosen


def describe_columns(columns: Sequence[int]) -> str:
    """For parties to compare."""
    return f"{tuple_hash('columns', list(columns))[:16].hex()} ({counted(len(columns), 'column')})"


def only_columns(ciphertexts: Ciphertexts, columns: Sequence[int]) -> Ciphertexts:
    """Under a wider key, each number stands for as many columns as the key has components."""
    size = ciphertexts.alpha.key_width
    places = [column * size + j for column in columns for j in range(size)]
    halves = ciphertexts.alpha, ciphertexts.beta
    return Ciphertexts(*(half.with_columns([half.columns[c] for c in places]) for half in halves))
