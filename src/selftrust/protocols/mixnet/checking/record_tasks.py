"""An audit's jobs as tasks, for workers that read the record from the same path.

The verifier hashes its own reading of the files. So a worker says what it has read, with a digest,
and its answer counts only if the verifier finds the same bytes there.
"""

import hashlib
import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import tee
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from selftrust.blobs import Stored
from selftrust.errors import InputError, UsageError
from selftrust.forms import fits
from selftrust.groups import Elements
from selftrust.protocols.mixnet.bytetree import Array, Codec, TreeReader
from selftrust.protocols.mixnet.checking.audit import Audit, Progress
from selftrust.protocols.mixnet.checking.drawn_generators import GENERATORS, DrawnGenerators, Draws
from selftrust.protocols.mixnet.checking.products import Job, Term, product
from selftrust.protocols.mixnet.checking.tables import Shelf, Table, Tile
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.info import LARGEST_INFO, parse_info
from selftrust.protocols.mixnet.oracle import Oracle
from selftrust.protocols.mixnet.setting import Setting
from selftrust.tasks import Task, Workers, unreadable_result

T = TypeVar("T")
_Place = tuple[str, str, str, bytes]
"""The record's folder, its info file, its auxsid, and the ρ that those must give."""


class _Product(TypedDict):
    product: str
    read: list[tuple[str, int | None, int | None]]
    sha256: str


class SpreadAudit(Audit):
    """An audit whose arithmetic on rows is done by workers."""

    def __init__(self, setting: Setting, folder: Folder, workers: Workers) -> None:
        super().__init__(setting)
        self._workers = workers
        self._place = str(folder.root.absolute()), folder.info, setting.auxsid, setting.oracle.rho

    def draw_generators(self, count: int, progress: Progress) -> DrawnGenerators:
        """None are kept, as a worker derives those that it needs."""
        self._generators = DrawnGenerators(self, count, self._derive, None, progress)
        return self._generators

    def _derive(self, ranges: Sequence[Draws]) -> Iterator[tuple[bytes, None]]:
        def task(draws: Draws) -> Task:
            return Task(derive_generators, (self._place, tuple(draws)))

        here = partial(Draws.generators, oracle=self.setting.oracle)
        size = self.codec.element_size
        for draws, trees in zip(ranges, self._run(ranges, task, here), strict=True):
            if len(trees) % size or len(trees) > draws.length * size:
                raise unreadable_result()
            try:
                if trees:  # The first is decoded here. The others are only hashed.
                    TreeReader(GENERATORS, trees[:size]).element(self.codec)
            except InputError:
                raise unreadable_result() from None
            yield trees, None

    def _products(
        self, first: Callable[[], Elements], jobs: Iterable[Job], size: int
    ) -> Generator[Elements, None, None]:
        yield first()
        for result in self._run(
            jobs, self._task, partial(product, self.shelf, self.setting.oracle)
        ):
            (answer, element), digest = self._read_product(result), hashlib.sha256()
            for name, start, stop in answer["read"]:
                digest.update(self.shelf.files(name)[start:stop])
            if digest.hexdigest() != answer["sha256"]:
                names = sorted({name for name, *_ in answer["read"]})
                raise self._other_files(f"it has other bytes in {' or '.join(names)}")
            yield element

    def _read_product(self, result: bytes) -> tuple[_Product, Elements]:
        with suppress(ValueError, RecursionError, InputError):
            if fits(answer := json.loads(result), _Product) and all(
                name in self._files for name, *_ in answer["read"]
            ):
                element = self.group.decode_elements(bytes.fromhex(answer["product"]))
                if len(element) == 1:
                    return answer, element
        raise unreadable_result()

    def _task(self, job: Job) -> Task:
        table, tile = job.table, job.tile
        drawn = table.file == GENERATORS
        draws = self._generators.draws_for(tile.first_row, tile.rows) if drawn else ()
        terms = tuple(map(tuple, job.terms))
        return Task(multiply_rows, (self._place, tuple(table), tuple(tile), terms, tuple(draws)))

    def _run(
        self, items: Iterable[T], task: Callable[[T], Task], here: Callable[[T], object]
    ) -> Iterator[bytes]:
        ahead, behind = tee(items)
        results = self._workers.run(map(task, ahead))
        for item in behind:
            try:
                result = next(results)
            except InputError as error:
                # It is a verdict on the record only if the verifier's own reading has it too.
                here(item)
                raise self._other_files(str(error)) from None
            yield result

    def _other_files(self, sign: str) -> UsageError:
        return UsageError(
            f"a worker does not see the same record at {self._place[0]} ({sign}); "
            "every worker needs the same files at that path"
        )


def derive_generators(place: _Place, draws: tuple[int, int, int]) -> bytes:
    """A task: the trees of the generators that these draws give."""
    _, codec, oracle = _open(place)
    return codec.element(Draws(*draws).generators(oracle))


def multiply_rows(
    place: _Place,
    table: tuple[Any, ...],
    tile: tuple[int, int, int, int],
    terms: tuple[tuple[Any, ...], ...],
    draws: tuple[int, ...],
) -> bytes:
    """A task: one job's product, and what was read for it."""
    folder, codec, oracle = _open(place)
    job = Job(Table(*table), Tile(*tile), [Term(*term) for term in terms])
    log = _Log()
    shelf = Shelf(codec, cache(lambda name: _Watched(folder.stored(name), name, log)))
    if draws:
        own = Array(job.table.rows, lambda _, rows: Draws(*draws).generators(oracle, rows))
        shelf.at_hand[job.table] = [own]
    result = product(shelf, oracle, job).to_bytes().hex()
    answer = {"product": result, "read": log.ranges, "sha256": log.digest.hexdigest()}
    return json.dumps(answer).encode()


_parse_info = lru_cache(4)(parse_info)
"""Checking a modular group without a name can take seconds."""


def _open(place: _Place) -> tuple[Folder, Codec, Oracle]:
    root, info, auxsid, rho = place
    folder = Folder(Path(root), info)
    parameters = _parse_info(info, folder.read(info, LARGEST_INFO))
    oracle = Oracle(parameters, auxsid)
    if oracle.rho != rho:
        raise InputError(f"{info}: it has other parameters")
    return folder, Codec(parameters.group), oracle


class _Log:
    def __init__(self) -> None:
        self.ranges: list[tuple[str, int, int]] = []
        self.digest = hashlib.sha256()


class _Watched(Stored):
    """It notes every slice that is taken."""

    def __init__(self, inner: Stored, name: str, log: _Log) -> None:
        vars(self).update(vars(inner))
        self._name, self._log = name, log

    def __getitem__(self, part: slice) -> bytes:
        data = super().__getitem__(part)
        # The range that was asked for, so that a file that ends too soon is another file.
        self._log.ranges.append((self._name, part.start, part.stop))
        self._log.digest.update(data)
        return data
