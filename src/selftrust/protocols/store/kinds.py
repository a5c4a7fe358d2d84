"""The kinds of material as numbers, so that a store can treat them all alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Needs, Pool, Stock, Triple
from selftrust.wording import counted

TRIPLES, BITS, RANDOMS = 1, 2, 3
MASKS = 256
"""Plus the width of a bounded mask."""

Columns = Sequence[Committed]
"""Some items of one kind: three vectors for triples, and otherwise one."""

_NOUNS = {TRIPLES: "triple", BITS: "random bit", RANDOMS: "input mask"}


def amounts_of(needs: Needs) -> Counter[int]:
    masks = {MASKS + bits: count for bits, count in needs.masks.items()}
    return +Counter({TRIPLES: needs.triples, BITS: needs.bits, RANDOMS: needs.randoms, **masks})


def needs_of(amounts: Counter[int]) -> Needs:
    masks = Counter({kind - MASKS: count for kind, count in amounts.items() if kind > MASKS})
    return Needs(amounts[TRIPLES], amounts[BITS], amounts[RANDOMS], masks)


def noun(kind: int) -> str:
    return _NOUNS.get(kind) or f"{kind - MASKS}-bit mask"


def in_words(amounts: Mapping[int, int]) -> str:
    """As in "1,000 triples and 1 input mask"."""
    *first, last = [_counted(amounts[kind], kind) for kind in sorted(amounts)] or ["nothing"]
    return f"{', '.join(first)} and {last}" if first else last


def _counted(count: int, kind: int) -> str:
    if kind > MASKS:
        return f"{counted(count, 'mask')} of {kind - MASKS} bits"
    return counted(count, noun(kind))


def column_count(kind: int) -> int:
    return 3 if kind == TRIPLES else 1


def put(stock: Stock, kind: int, columns: Columns) -> None:
    if kind == TRIPLES:
        stock.add_triples(Triple(*columns))
    else:
        _pool(stock, kind).add(columns[0])


def take_all(stock: Stock) -> dict[int, Columns]:
    """Empty a stock."""
    taken: dict[int, Columns] = {}
    if stock.triple_count:
        taken[TRIPLES] = list(stock.take_triples(stock.triple_count))
    for kind in (BITS, RANDOMS, *(MASKS + bits for bits in sorted(stock.masks))):
        if count := len(pool := _pool(stock, kind)):
            taken[kind] = [pool.take(count)]
    return taken


def _pool(stock: Stock, kind: int) -> Pool:
    if kind > MASKS:
        return stock.masks[kind - MASKS]
    return stock.bits if kind == BITS else stock.randoms
