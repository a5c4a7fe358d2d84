"""Triples, random bits and masks, made on demand or stored."""

import itertools
from functools import cache

from selftrust import SecureInt
from selftrust.database.sqlite import SQLiteFile
from selftrust.launch import assemble
from selftrust.launch.seats import Seat, imaginary_seats
from selftrust.launch.storage import Storage, fill_store
from selftrust.options import Options
from selftrust.paillier._keygen import draw_key
from selftrust.protocols.store import records
from selftrust.protocols.store.place import StorePlace
from selftrust.protocols.triples import distilled, keys, study
from selftrust.protocols.triples.batching import Batching
from selftrust.runtime.material import Needs
from tests.faults.judge import complaints
from tests.faults.stage import Run, Stage, always, perform, restore, snapshot
from tests.parties import PACKED, shorten_range_proofs
from tests.protocols.store.rig import Dealt

DISTILLED = {"preprocessing": "distilled", "security": 1, "paillier_bits": 1024}
DEALT = {"preprocessing": "distilled"}


@cache
def _kept_key(bits, variant, number):
    return draw_key(bits, variant)


def _reuse_keys(stage):
    numbers = itertools.cycle(stage.players)

    def draw(bits, variant):
        """A copy, as its batch erases it."""
        kept = _kept_key(bits, variant, next(numbers))
        key = object.__new__(type(kept))
        vars(key).update(vars(kept))
        return key

    stage.patch.setattr(keys, "draw_key", draw)


def _triples(stage, options, count=1):
    _reuse_keys(stage)

    async def program(rt):
        await rt.preprocess(triples=count)
        x = SecureInt.input(rt, 1, [3] * count, bits=2, shape=count)
        yield await rt.open(x * x)

    return Run(program, always([9] * count), options)


def distilled_subgroup(stage):
    return _triples(stage, DISTILLED)


def distilled_main(stage):
    return _triples(stage, DISTILLED | {"paillier": "main"})


def distilled_fpp(stage):
    return _triples(stage, DISTILLED | {"random_share": "fpp"})


def overlapping_batches(stage):
    stage.patch.setattr(distilled, "batching", lambda peers: Batching(1, 1, 1))
    return _triples(stage, DISTILLED, count=2)


def packed(stage):
    shorten_range_proofs(stage.patch)
    return _triples(stage, PACKED)


def triples_for_study(stage):
    """All but TripleGen alone, which promises nothing against a cheater."""
    _reuse_keys(stage)

    async def program(rt):
        for a, b, c in [await study.triple_test(rt), await study.random_triple(rt, d=0, lam=1)]:
            yield await rt.open(study.leak_tolerant_mul(rt, a, b) - c)

    return Run(program, always([0], [0]), {"paillier_bits": 1024})


def _deal_triples(stage):
    """Bits and masks are then still made by their protocols."""
    stage.patch.setitem(assemble._SOURCES, "distilled", Dealt)


def bits_and_masks(stage):
    _deal_triples(stage)

    async def program(rt):
        yield await rt.open(SecureInt.input(rt, 1, 2, bits=2) >> 1)

    return Run(program, always(1), DEALT)


_seats = cache(imaginary_seats)


def _open_stores(stage, making):
    """The parties' stores, and what closes them."""
    _deal_triples(stage)
    # A new engine compiles its statements anew, which would be most of a run's time.
    stage.patch.setattr(records, "SQLiteFile", cache(SQLiteFile))
    stage.patch.setattr("selftrust.launch.storage.warn", lambda message: None)
    storages = {}

    def close():
        for storage in storages.values():
            storage.close(orderly=True)

    stage.callback(close)
    for party, seat in _seats(stage.n).items():
        place = StorePlace(stage.folder / str(party), making=making)
        storages[party] = Storage(Seat(seat.identity, seat.roster, store=place), Options(**DEALT))
        storages[party].open(assemble.scheme_of("ristretto255"))
    return {party: storage.store for party, storage in storages.items()}, close


def _filling(stage):
    async def program(rt):
        await fill_store(rt, Needs(triples=2, randoms=2))
        yield "stored"

    stores, close = _open_stores(stage, making=True)
    return Run(program, always("stored"), DEALT, stores=stores), close


def _spending(stage):
    async def square(rt, value):
        x = SecureInt.input(rt, 1, value, bits=2)
        return await rt.open(x * x)

    async def program(rt):
        yield await rt.gather(square(rt.fork("left"), 3), square(rt.fork("right"), 2))

    return Run(program, always([9, 4]), DEALT, stores=_open_stores(stage, making=False)[0])


def making_a_store(stage):
    run, close = _filling(stage)

    def aftermath(honest):
        """However the making has ended, honest parties can go on with what they have stored."""
        close()
        with Stage(stage.n) as later:
            later.folder = stage.folder
            spending = _spending(later)
            return complaints(spending, perform(spending, stage.n, seed=0))

    run.aftermath = aftermath
    return run


@cache
def _filled(parties):
    with Stage(parties) as stage:
        run, close = _filling(stage)
        assert not complaints(run, perform(run, parties, seed=0))
        close()
        return snapshot(stage.folder)


def drawing_on_a_store(stage):
    restore(_filled(stage.n), stage.folder)
    return _spending(stage)


RUNS = (
    *(distilled_subgroup, distilled_main, distilled_fpp, overlapping_batches, packed),
    *(triples_for_study, bits_and_masks, making_a_store, drawing_on_a_store),
)
