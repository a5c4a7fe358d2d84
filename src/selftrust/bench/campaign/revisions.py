"""The revisions that a campaign names, and its functions' files in each."""

from pathlib import Path

from selftrust.bench import environments
from selftrust.bench.campaign.functions import check_function, split_function
from selftrust.bench.campaign.grid import Benchmark
from selftrust.bench.campaign.node import Node
from selftrust.bench.model import Revision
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
                data = builder.source(revision, file)
                self.sources[revision.label, file] = decode_source(data, where)
        check_function(node, self.sources[revision.label, file], where, benchmark.params)
