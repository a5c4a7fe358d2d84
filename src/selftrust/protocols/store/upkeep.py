"""What a party can do with its store alone: look at it, check it and empty it."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing

from selftrust.protocols.store.folder import locked
from selftrust.protocols.store.label import Label
from selftrust.protocols.store.place import StorePlace
from selftrust.protocols.store.records import (
    Damaged,
    Holding,
    Members,
    Records,
    Unwritable,
    remove_database,
)
from selftrust.protocols.store.schema import State
from selftrust.protocols.store.store import check_label


def survey(
    place: StorePlace, wanted: Label, say: Callable[[str], None], *, strict: bool = False
) -> tuple[Label | None, dict[Members, Holding]]:
    """What is left, even while a run holds the store. With `strict`, refuse as a run would."""
    if not place.exists:
        return None, {}
    with closing(Records(place.folder, say)) as records:
        holdings = records.holdings()
        check_label(records, place, wanted, is_empty=not (strict and holdings))
        return records.label(), holdings


def discard(
    place: StorePlace,
    wanted: Label,
    members: Members | None,
    say: Callable[[str], None],
    *,
    only_unmatched: bool,
) -> Counter[int] | None:
    """Erase the material of one set of parties or of all, and give its amounts if known."""
    amounts: Counter[int] = Counter()
    if not place.exists:
        return amounts
    with locked(place.folder, "wait for it to end"):
        try:
            with closing(Records(place.folder, say)) as records:
                check_label(records, place, wanted, is_empty=True)
                for parties, holding in records.holdings().items():
                    if members in (None, parties):
                        unmatched = holding.in_state(State.UNMATCHED)
                        items = unmatched if only_unmatched else holding.items
                        amounts += records.end(items, State.DISCARDED)
                records.erase_ended()
        except (Damaged, Unwritable):
            if only_unmatched or members is not None:
                raise
            remove_database(place.folder)
            say(f"the database in {place.folder} could not be changed, so it is removed")
            return None
    return amounts
