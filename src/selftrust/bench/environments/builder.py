"""Puts together the environment of a revision for a host."""

import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from selftrust.bench.environments import copies, platforms, snapshot
from selftrust.bench.environments.cache import Cache, Say
from selftrust.bench.environments.environment import Environment
from selftrust.bench.environments.git import Repository
from selftrust.bench.host import Platform
from selftrust.bench.model import Revision
from selftrust.errors import InputError, SelftrustError

if TYPE_CHECKING:
    from selftrust.bench.environments.requirements import Needs


class Builder:
    """For the campaign in `folder`, whose benchmarks are in `files`.

    What only revisions and hosts need is imported late, so that a local campaign starts quickly.
    """

    def __init__(
        self, folder: Path, repository: Path | None, files: Sequence[str], say: Say
    ) -> None:
        self._folder = folder.resolve()
        self._location = (repository or folder).resolve()
        self._files = sorted(set(files))
        self._cache = Cache(say)
        self._lock = threading.Lock()
        self._built: dict[tuple[str, Platform | None], Environment | SelftrustError] = {}
        self._own: dict[str, bool] = {}

    def source(self, revision: Revision, file: str) -> bytes:
        """The file as that revision's parties will see it. Nothing is built."""
        place = self._place(revision, file)
        if place is None:
            try:
                return (self._folder / file).read_bytes()
            except OSError as error:
                raise InputError(f"cannot read {self._folder / file}: {error.strerror}") from None
        _require_relative([file])
        data = self._repository.read(revision.commit, place.as_posix())
        if data is None:
            raise InputError(
                f"revision {revision.label} ({revision.commit[:10]}) has no file {place}; "
                "commit it, or keep it outside the repository to use it with every revision"
            )
        return data

    def environment(self, revision: Revision, platform: Platform | None) -> Environment:
        """For a host of that platform, or with None for this very interpreter."""
        key = (revision.commit if revision.label else "", platform)
        with self._lock:
            if key not in self._built:
                try:
                    self._built[key] = self._build(revision, platform)
                except SelftrustError as error:
                    # A build may fail after minutes, and every run of the revision asks again.
                    self._built[key] = error
            built = self._built[key]
        if isinstance(built, SelftrustError):
            raise built.with_traceback(None)
        return built

    def _build(self, revision: Revision, host: Platform | None) -> Environment:
        if not revision.label and host is None:
            link = copies.linked_selftrust(self._cache)
            return Environment((self._worker, link), self._folder if self._files else None)

        from selftrust.bench.environments.dependencies import supply

        if host:
            _require_relative(self._files)
        selftrust, needs = self._selftrust(revision, host)
        if revision.label and not self._is_own(revision):
            user = self._from_revision(revision, needs, host)
        else:
            user = self._from_disk(needs, host)
        dependencies = supply(self._cache, needs, host)
        libraries = (self._worker, selftrust, *user.libraries, *dependencies)
        return Environment(tuple(dict.fromkeys(libraries)), user.files, user.workdir)

    def _selftrust(self, revision: Revision, host: Platform | None) -> tuple[Path, "Needs"]:
        from importlib.metadata import distribution

        from selftrust.bench.environments import own, requirements

        if self._is_own(revision):
            library = own.build_selftrust(self._cache, self._repository, revision)
            installed = requirements.installed_in(library)
        else:
            library = self._copy if host else copies.linked_selftrust(self._cache)
            installed = distribution("selftrust")
        if host:
            platforms.require_kernel(host, library)
        needs = requirements.Needs()
        needs.add(requirements.of_parties(installed))
        return library, needs

    def _from_disk(self, needs: "Needs", host: Platform | None) -> Environment:
        from selftrust.bench.environments.own import is_selftrust
        from selftrust.bench.environments.project import Project

        if host is None or not self._files:
            return Environment((), self._folder if self._files else None)
        files, top, workdir = self._snapshot
        described = (files / top / name for name in ("pyproject.toml", "setup.cfg"))
        if is_selftrust(*(path.read_bytes() if path.is_file() else None for path in described)):
            return Environment((), files, str(workdir))
        project = Project(self._cache, files, top, workdir)
        project.add_installed(needs)
        return Environment(tuple(project.modules()), files, str(workdir))

    def _from_revision(
        self, revision: Revision, needs: "Needs", host: Platform | None
    ) -> Environment:
        from selftrust.bench.environments.project import Project, export_tree

        for file in self._files:
            if self._place(revision, file):
                _require_relative([file])
        root = self._repository.root
        tree = export_tree(self._cache, self._repository, revision)
        inside = root is not None and self._folder.is_relative_to(root)
        start = self._folder if inside else self._location
        workdir = start.relative_to(root) if root and start.is_relative_to(root) else Path()
        project = Project(self._cache, tree, Path(), workdir)
        libraries = (*project.install(revision, needs, host), *project.modules())
        outside = [file for file in self._files if not self._place(revision, file)]
        if root is None or outside == self._files:
            disk = self._from_disk(needs, host)
            return Environment(libraries, disk.files, disk.workdir)
        if inside and not outside and (tree / workdir).is_dir():
            return Environment(libraries, tree, str(workdir))
        return Environment(libraries, *self._surround(tree, root, outside))

    def _surround(self, tree: Path, root: Path, outside: Sequence[str]) -> tuple[Path, str]:
        """A revision's tree, with the campaign's folder and the files beyond it in their places."""
        relative = [file for file in outside if not os.path.isabs(file)]
        homes = {Path(os.path.normpath(self._folder / file)).parent for file in relative}
        modules = [path for home in homes for path in home.glob("*.py") if path.is_file()]
        base, files = snapshot.lay_out(self._folder, root, modules, relative)
        files |= copies.files_under(tree, str(root.relative_to(base)))
        return copies.copy_files(self._cache, "files", files), str(self._folder.relative_to(base))

    def _place(self, revision: Revision, file: str) -> Path | None:
        """Where the file is in the revision, or None if it comes from disk."""
        if not revision.label or self._is_own(revision) or not (root := self._repository.root):
            return None
        path = Path(os.path.normpath(self._folder / file))
        return path.relative_to(root) if path.is_relative_to(root) else None

    def _is_own(self, revision: Revision) -> bool:
        """Whether it is a revision of selftrust itself."""
        if not revision.label:
            return False
        if (commit := revision.commit) not in self._own:
            from selftrust.bench.environments.own import is_selftrust

            read = functools.partial(self._repository.read, commit)
            self._own[commit] = is_selftrust(read("pyproject.toml"), read("setup.cfg"))
        return self._own[commit]

    @functools.cached_property
    def _repository(self) -> Repository:
        return Repository.at(self._location)

    # Each of these is taken once, so that all hosts and revisions get the same.

    @functools.cached_property
    def _worker(self) -> Path:
        return copies.worker(self._cache)

    @functools.cached_property
    def _copy(self) -> Path:
        return copies.copied_selftrust(self._cache)

    @functools.cached_property
    def _snapshot(self) -> tuple[Path, Path, Path]:
        """The copy of the user's files, with the places of their top and the campaign in it."""
        top, paths = snapshot.choose(self._folder)
        base, files = snapshot.lay_out(self._folder, top, paths, self._files)
        copy = copies.copy_files(self._cache, "files", files)
        return copy, top.relative_to(base), self._folder.relative_to(base)


def _require_relative(files: Sequence[str]) -> None:
    for file in filter(os.path.isabs, files):
        raise InputError(
            f"{file} is an absolute path, which would not lead into a revision or to a host's "
            "copy; write it relative to the campaign's folder"
        )
