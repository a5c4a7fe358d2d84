"""One party's store of material."""

import shutil
from pathlib import Path

from selftrust.commit import Opening
from selftrust.commit.pedersen import scheme_of
from selftrust.launch.seats import imaginary_seats
from selftrust.options import Options
from selftrust.protocols.store.inventory import Lot
from selftrust.protocols.store.kinds import RANDOMS
from selftrust.protocols.store.place import StorePlace
from selftrust.protocols.store.store import Store
from selftrust.runtime.committed import Committed

from .common import case


@case("Filling and spending a store", "Batches", 100, batches=None)
@case("Filling and spending a store", "Items in a batch", 2000, batches=1)
def store(n, batches):
    seat, options, size = imaginary_seats(2)[1], Options(), n if batches else 1
    scheme, place = scheme_of(options.group), StorePlace(Path("store"), making=True)
    opening = Opening(*(scheme.group.random_scalars(size) for _ in range(3)))
    items = Committed.from_parties(opening, dict.fromkeys((1, 2), scheme.commit(opening)))

    def work():
        shutil.rmtree(place.folder, ignore_errors=True)
        filled = Store(place, seat.identity, seat.roster, options, scheme, print)
        for number in range(batches or n):
            filled.add({Lot(number.to_bytes(16), RANDOMS): [items]})
        filled.close(orderly=True)
        found = Store(place, seat.identity, seat.roster, options, scheme, print)
        spent = sum(len(columns[0]) for _, columns in found.spend(list(found.holding.items)))
        found.close(orderly=True)
        assert spent == n
        return spent

    return work
