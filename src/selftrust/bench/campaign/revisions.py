"""The revisions that a campaign names, and its functions' files in each."""

import os
from pathlib import Path

from selftrust.bench import environments
from selftrust.bench.campaign.functions import check_function, split_function
from selftrust.bench.campaign.grid import Benchmark
from selftrust.bench.campaign.node import Node, nearest
from selftrust.bench.model import Revision
from selftrust.errors import InputError
from selftrust.launch.source import decode_source


class Revisions:
    """Looks into the repository, and builds nothing."""

    def __init__(self, folder: Path, repository: Path) -> None:
        self._folder, self._repository = folder, repository
        self._known: dict[str, Revision] = {}
        self.sources: dict[tuple[str, str], str] = {}

    @property
    def repository(self) -> Path | None:
        """None until a revision has been named."""
        return self._repository if any(self._known) else None

    def of(self, benchmark: Benchmark) -> list[Revision]:
        """Its revisions, in each of which its function can be called."""
        if "revision" in benchmark.keys:
            labels = benchmark.keys["revision"].axis(self._resolve)
        else:
            labels = [""]
            if "" not in self._known:
                self._known[""] = environments.on_disk(self._folder)
        revisions = [self._known[label] for label in labels]
        if benchmark.builtin is None:
            for revision in revisions:
                self._check(benchmark, revision)
        return revisions

    def _resolve(self, node: Node) -> str:
        label = node.text()
        if label not in self._known:
            with node.blamed():
                self._known[label] = environments.resolve(self._repository, label)
        return label

    def _check(self, benchmark: Benchmark, revision: Revision) -> None:
        node = benchmark.keys["function"]
        file, _ = split_function(node)
        where = f"{file} at {revision.label}" if revision.label else file
        if (revision.label, file) not in self.sources:
            with node.blamed():
                builder = environments.Builder(
                    self._folder, self.repository, [file], lambda _: None
                )
                try:
                    data = builder.source(revision, file)
                except InputError:
                    if near := self._meant(file):
                        raise InputError(f"there is no {where}; did you mean {near!r}?") from None
                    raise
                self.sources[revision.label, file] = decode_source(data, where)
        check_function(node, self.sources[revision.label, file], where, benchmark.params)

    def _meant(self, file: str) -> str | None:
        """If the file is not on disk, the Python file beside it whose name is nearest."""
        path = self._folder / file
        if os.path.isfile(path):
            return None
        try:
            stems = [each.stem for each in path.parent.glob("*.py") if each.name != path.name]
        except OSError:
            return None
        near = nearest(path.stem, stems)
        return near and (Path(file).parent / f"{near}.py").as_posix()
