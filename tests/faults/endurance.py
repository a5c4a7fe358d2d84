"""Long sessions over TLS. They get a process of their own, whose size no other test has touched.

`python -m tests.faults.endurance SOURCE FORM=ROUNDS...` prints, as JSON, what has grown in each
form's rounds, after a warm-up. SOURCE is a source of material, with default options, or `stored`.
A session also shows its counts on standard error, at the start and after each tenth of its rounds.
"""

import ctypes
import gc
import json
import os
import sys
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from twisted.internet.defer import Deferred
from twisted.logger import globalLogBeginner

from selftrust import SecureInt, run_local
from selftrust.launch import assemble, threads
from selftrust.launch.estimate.rehearsal import rehearse
from selftrust.launch.seats import imaginary_seats, local_seats
from selftrust.launch.storage import fill_store
from selftrust.net import Address, Roster
from selftrust.options import Options
from selftrust.protocols.store.place import StorePlace
from selftrust.runtime.flush import MAX_DEPTH
from selftrust.runtime.heap import resident_size
from selftrust.runtime.material import Needs
from tests.parties import GROUP, result_of
from tests.protocols.store.rig import Dealt

_STRIDE = 8
"""Additions to the running total in a round."""
_LOST = []
_C = ctypes.CDLL(None)


class _HeapCounts(ctypes.Structure):
    """The GNU C library's `struct mallinfo2`."""

    _fields_ = (("sizes", ctypes.c_size_t * 10),)


def _heap_in_use():
    """What `malloc` has given out, as to the kernel. It is finer than the resident size."""
    _C.mallinfo2.restype = _HeapCounts
    sizes = _C.mallinfo2().sizes
    mapped, in_arenas = sizes[4], sizes[7]
    return mapped + in_arenas


def census():
    """Workers count apart: a pool adds one whenever timing leaves none idle, up to its limit."""
    gc.collect()
    threads = [thread.name for thread in threading.enumerate()]
    workers = sum("selftrust-worker" in name for name in threads)
    return {
        "objects": len(gc.get_objects()),
        "blocks": sys.getallocatedblocks(),
        "heap": _heap_in_use(),
        "resident": resident_size(),
        "files": len(os.listdir("/proc/self/fd")),
        "threads": len(threads) - workers,
        "workers": workers,
    }


class Program:
    def __init__(self, rt):
        self.rt, self.rounds = rt, 0
        self.total, self.right_total = rt.input(1, 0), 0

    def name(self):
        return "side"

    async def round(self):
        rt, k = self.rt, self.rounds
        self.rounds += 1
        (x, y), a, b = SecureInt.input(rt, [1, 2], k >> rt.id & 1, bits=1), k >> 1 & 1, k >> 2 & 1
        for _ in range(_STRIDE):
            self.total, self.right_total = self.total + x, self.right_total + a
        opened = rt.open([x * y, x + 1 < 2 * y, self.total])
        got = await rt.gather(opened, rt.broadcast(1, None, k))
        assert got == [[a * b, a + 1 < 2 * b, self.right_total], k]

        fork, channel = rt.fork(self.name()), rt.channel(self.name())
        assert await fork.open(fork.input(1, k)) == k
        channel.send(3 - rt.id, b"%d" % k)
        assert int(await channel.receive(3 - rt.id, max_size=9)) == k

    async def settle(self):
        """The total's record grows to a limit and starts anew. Here it has just done so."""
        for _ in range(2):
            for _ in range(MAX_DEPTH + 1):
                self.total = -self.total
            await self.rt.open(self.total)
        assert await self.rt.open(self.total) == self.right_total


class FreshNames(Program):
    def name(self):
        return f"side {self.rounds}"


class FreshProducts(FreshNames):
    """Each fork makes a batch of triples, and leaves most of it."""

    async def round(self):
        self.rounds += 1
        fork = self.rt.fork(self.name())
        assert await fork.open(fork.input(1, self.rounds) ** 2) == self.rounds**2


class Products(Program):
    """As many triples as a full round uses, and nothing else."""

    async def round(self):
        self.rounds += 1
        x = self.total + [0, 1, 2, self.rounds]  # noqa: RUF005
        assert await self.rt.open(x * x) == [0, 1, 4, self.rounds**2]


class Leaky(Program):
    """The control: each round loses a little of everything."""

    async def round(self):
        await super().round()
        if self.rt.id == 1:
            _LOST.append([GROUP.random_scalars(8192), os.open(os.devnull, os.O_RDONLY)])
            threading.Thread(target=threading.Event().wait, daemon=True).start()


PROGRAMS = {
    "session": Program,
    "products": Products,
    "names": FreshNames,
    "spare": FreshProducts,
    "leak": Leaky,
}


def one_session(program, rounds, options):
    counts, tenth = [], max(rounds // 10, 1)
    stops = [0, *range(tenth, tenth + rounds, tenth), tenth + rounds]

    def count():
        counts.append(census())
        print(f"round {stops[len(counts) - 1]}:", counts[-1], file=sys.stderr)

    still = threading.Barrier(2, count)

    async def main(rt):
        running = program(rt)
        for stop in stops:
            while running.rounds < stop:
                await running.round()
            await running.settle()
            still.wait()
        return rt.stats.preprocessing.triples

    made = run_local(2, main, **options)[0]
    print(made, "triples were made", file=sys.stderr)
    return counts[1], counts[-1]


def many_sessions(sessions, options):
    counts = []
    for stretch in (max(sessions // 4, 1), sessions):
        for _ in range(stretch):
            run_local(2, lambda rt: Program(rt).round(), **options)
        counts.append(census())
    return counts


def enough_for(rounds):
    """The material of so many rounds, with their warm-up and the pauses for counting."""

    async def main(rt):
        await (running := Program(rt)).round()
        await running.settle()

    rehearsing = rehearse({1: main, 2: main}, {1: (), 2: ()}, Options())
    return sum([result_of(Deferred.fromCoroutine(rehearsing)).to_store] * (2 * rounds), Needs())


@contextmanager
def stores(wanted):
    """`run_local`'s parties keep their keys, and have stores that a dealer has filled."""
    identities = {n: seat.identity for n, seat in imaginary_seats(2).items()}

    @contextmanager
    def seats(count, options):
        with local_seats(count, options) as new:
            cards = (identities[n].card(Address(*new[n].listener.getsockname())) for n in new)
            roster = Roster(cards)
            yield {
                n: replace(seat, identity=identities[n], roster=roster, store=places[n])
                for n, seat in new.items()
            }

    with tempfile.TemporaryDirectory() as folder, patch.object(threads, "local_seats", seats):
        places = {n: StorePlace(Path(folder, str(n)), making=True) for n in identities}
        with patch.dict(assemble._SOURCES, distilled=Dealt):
            run_local(2, lambda rt: fill_store(rt, wanted))
        # A run that the stores do not cover fails, for it has no source.
        with patch.dict(assemble._SOURCES, distilled=object):
            yield


def growth(source, form, rounds):
    if source == "stored":
        with stores(enough_for(rounds)):
            return growth("distilled", form, rounds)
    options = {"preprocessing": source}
    if form == "sessions":
        before, after = many_sessions(rounds, options)
    else:
        before, after = one_session(PROGRAMS[form], rounds, options)
    return {name: after[name] - before[name] for name in after}


if __name__ == "__main__":
    # Until logging begins, Twisted keeps its last 200 events, which takes 35 sessions to level off.
    globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)
    source, *forms = sys.argv[1:]
    asked = (form.split("=") for form in forms)
    print(json.dumps({form: growth(source, form, int(rounds)) for form, rounds in asked}))
