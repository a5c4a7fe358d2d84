"""Long vectors go by slices, and a large stock lies on disk. The limits here are tiny."""

import gc
import os
import platform
import subprocess
import sys
import tempfile
import weakref

import pytest

from selftrust import SecureInt, concatenate, run_local
from selftrust.errors import InputError, SelftrustError
from selftrust.protocols.triples import distill, distilled
from selftrust.protocols.triples.batching import Batching
from selftrust.runtime import heap, opener, operations, scratch, shelf
from selftrust.runtime.committed import Committed, Joined
from selftrust.runtime.wire import combine
from tests.parties import GROUP, SMALL, SOURCES, agreed, run, shorten_range_proofs
from tests.runtime.test_committed import MEMBERS, SCHEME, assert_same, dealt

X, Y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5], [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4]
PRODUCTS = [x * y for x, y in zip(X, Y, strict=True)]


@pytest.fixture
def files(monkeypatch, tiny_limits):
    """The temporary files that have been opened."""
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **k: opened.append(make(**k)) or opened[-1]
    )
    return opened


def content(file):
    return os.pread(file.fileno(), 1 << 20, 0)


@pytest.mark.parametrize("source", SOURCES)
def test_products_from_a_stock_on_disk(source, files, monkeypatch):
    async def main(rt):
        x, y = rt.input(1, X, shape=11), rt.input(2, Y, shape=11)
        z = x * y
        return await rt.gather(rt.open(z), rt.open(z.sum()), rt.open(z[2:9] * 2))

    shorten_range_proofs(monkeypatch)
    expected = [PRODUCTS, sum(PRODUCTS), [2 * z for z in PRODUCTS[2:9]]]
    assert agreed(2, main, **SOURCES[source]) == expected
    assert files


@pytest.mark.parametrize("group", ["ristretto255", "P-256"])
def test_every_sliced_operation_and_linear_map(group, tiny_limits):
    async def main(rt):
        x, y = rt.input(1, X, shape=11), rt.input(2, Y, shape=11)
        small = SecureInt.input(rt, 2, X[:3], bits=4, shape=3)
        r = rt.random_share(shape=9)
        return await rt.gather(
            rt.open(concatenate([x, y])[3:17] * 3 + 1),
            rt.open((x * Y - Y)[::-1]),
            rt.open(x.cumsum()),
            rt.open(x[:10].reshape(2, 5).T),
            rt.open(r - r),
            rt.open(small < 3),
            rt.open(x * y, receivers=[2]),
        )

    first, second = run(2, main, group=group)
    assert first[:-1] == second[:-1]
    assert second == [
        [3 * v + 1 for v in (X + Y)[3:17]],
        [z - y for z, y in zip(PRODUCTS, Y, strict=True)][::-1],
        [sum(X[: k + 1]) for k in range(11)],
        [[X[k], X[5 + k]] for k in range(5)],
        [0] * 9,
        [0, 1, 0],
        PRODUCTS,
    ]


def test_checking_a_slice_touches_only_its_own_material(tiny_limits, monkeypatch):
    def counting(group, weighted):
        combination = combine(group, weighted)
        sizes.append(sum(len(base) for base, _ in combination.terms))
        return combination

    async def main(rt):
        x = rt.input(1, X * 4, shape=44)
        await rt.open((x + 1) * (2 * x))

    sizes = []
    monkeypatch.setattr(opener, "combine", counting)
    run(2, main)
    assert 0 < max(sizes) <= 3 * operations.MAX_SLICE + opener.MAX_CLAIMED_VALUES


def test_shelved_values_are_the_same_wherever_they_lie(files):
    place, batches = shelf.Shelf(GROUP, MEMBERS), [dealt(4), dealt(4), dealt(7)]
    kept = [place.keep(batch) for batch in batches]
    whole, joined = Committed.concatenate(SCHEME, batches), Joined(GROUP, kept)
    assert_same(joined, whole)
    for key in (slice(0, 2), slice(3, 9), slice(5, 14), slice(9, 12)):
        assert_same(joined[key][1:], whole[key][1:])
    assert joined.to_bytes(MEMBERS) == whole.to_bytes(MEMBERS)


def test_a_stock_that_is_mostly_on_disk_moves_there_altogether(files):
    place, batches = shelf.Shelf(GROUP, MEMBERS), [dealt(4) for _ in range(6)]
    kept = [place.keep(batch) for batch in batches[:4]]
    assert [values.on_disk for values in kept] == [False, False, True, True]
    kept += [place.keep(batch) for batch in batches[4:]]
    assert [values.on_disk for values in kept] == [False, True, True, True, True, True]
    for values, batch in zip(kept, batches, strict=True):
        assert_same(values, batch)


def test_no_share_reaches_the_disk_in_the_clear(files):
    batch = dealt(20)
    kept = shelf.Shelf(GROUP, MEMBERS).keep(batch)
    written, secret = b"".join(map(content, files)), batch.opening.to_bytes()
    assert len(written) > len(secret)
    assert not any(secret[k : k + 8] in written for k in range(0, len(secret), 8))
    assert kept.opening == batch.opening


def test_used_material_gives_its_room_back(files):
    place = shelf.Shelf(GROUP, MEMBERS)
    for _ in range(5):
        place.keep(dealt(shelf.MAX_WHOLE))
    assert not files
    kept = [place.keep(dealt(20))[3:4] for _ in range(3)]
    gc.collect()
    assert len(files) > 3
    assert not any(file.closed for file in files)
    kept.clear()
    gc.collect()
    assert all(file.closed for file in files[:-1])


def test_a_damaged_file_is_reported_and_blames_no_peer(files):
    record = scratch.Scratch().keep(bytes(300))
    os.pwrite(files[0].fileno(), bytes([content(files[0])[150] ^ 1]), 150)
    assert record[0:100] == bytes(100)
    with pytest.raises(SelftrustError, match="TMPDIR") as caught:
        record[50:200]
    assert not isinstance(caught.value, InputError)


def test_without_room_on_disk_the_material_stays_in_memory(tiny_limits, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    batch = dealt(20)
    assert_same(shelf.Shelf(GROUP, MEMBERS).keep(batch)[3:17], batch[3:17])


def test_a_distilled_batch_lets_go_of_its_calls_before_the_next_makes_any(monkeypatch):
    async def watched(party, *arguments):
        gc.collect()
        held.append(sum(marker() is not None for marker in markers[party.me]))
        calls = await generate(party, *arguments)
        markers[party.me] += [weakref.ref(column.by_party) for column in calls.triples]
        return calls

    async def multiplying(party, *arguments):
        gc.collect()
        held.append(sum(marker() is not None for marker in markers[party.me]))
        markers[party.me] += [weakref.ref(x.wire.base.by_party) for x in arguments[-1]]
        return await tolerant_multiply(party, *arguments)

    held, markers = [], {1: [], 2: []}
    generate, tolerant_multiply = distill.generate, distill.tolerant_multiply
    monkeypatch.setattr(distill, "generate", watched)
    monkeypatch.setattr(distill, "tolerant_multiply", multiplying)
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(1, 1, largest=1))
    run(2, lambda rt: rt.preprocess(triples=2), **SMALL)
    assert held == [0] * 8


TIDYING = """
from selftrust.runtime import heap

blocks = [bytearray(b"x" * 2**15) for _ in range(2 * heap.SLACK // 2**15)]
blocks = blocks[::64]  # These keep the heap from shrinking by itself, wherever each has landed.
before = heap.resident_size()
for heap.LARGE_PROCESS in (2 * before, 0):
    heap.Heap().tidy()
    print(before - heap.resident_size())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no help")
def test_only_a_large_process_returns_its_free_pages():
    """In a process of its own, since earlier tests leave holes in this one's heap."""
    small, large = map(int, subprocess.check_output([sys.executable, "-c", TIDYING]).split())
    assert small < 2**23 < 2**24 < large


def test_free_pages_are_returned_again_only_after_growth(monkeypatch):
    trimmed, tidied = [], heap.Heap()
    monkeypatch.setattr(heap, "_malloc_trim", lambda: lambda _: trimmed.append(size))
    monkeypatch.setattr(heap, "resident_size", lambda: size * 2**20)
    for size in (100, 500, 540, 560, 400, 440, 460):  # noqa: B007
        tidied.tidy()
    assert trimmed == [500, 560, 460]


@pytest.mark.parametrize(("foreseen", "trims"), [(False, 2), (True, 0)])
def test_a_small_process_returns_the_pages_of_a_batch_on_demand(monkeypatch, foreseen, trims):
    async def main(rt):
        await rt.preprocess(triples=int(foreseen))
        await rt.open(rt.random_share() ** 2)

    trimmed = []
    monkeypatch.setattr(heap, "_malloc_trim", lambda: trimmed.append)
    monkeypatch.setattr(heap, "resident_size", lambda: 100 * 2**20)
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(1, 1, 1))
    run(2, main, **SMALL)
    assert len(trimmed) == trims


def test_a_result_is_freed_without_a_garbage_collection():
    class Large:
        pass

    async def program(rt):
        channel = rt.channel("work")
        result = weakref.ref(await channel.compute(Large))
        await channel.compute(lambda: None)
        return result() is None

    gc.disable()
    try:
        assert run_local(2, program, preprocessing="insecure") == [True, True]
    finally:
        gc.enable()
