"""Reads a git repository, and writes nothing to it."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from selftrust.bench.environments.failures import without_credentials
from selftrust.errors import InputError

# Inside a hook, these would lead git to the hook's repository.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Each would make an export write to the repository, run the user's hooks, or leave files out.
_FOR_EXPORT = (
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.sparseCheckout=false",
    "submodule.recurse=false",
)


def git(folder: Path, *arguments: str, feed: str = "", **variables: str) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATORS}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            input=os.fsencode(feed),
            capture_output=True,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", **variables},
        )
    except OSError as error:
        raise InputError(f"cannot run git ({error.strerror}); revisions need it") from None
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace").strip().split("\n")[0].removeprefix("fatal: ")
        raise InputError(without_credentials(f"git cannot read {folder}: {cause}"))
    return done.stdout


def _line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")


@dataclass(frozen=True)
class Repository:
    store: Path
    """The git directory."""
    root: Path | None
    """The top of the work tree. A bare repository has none."""

    @classmethod
    def at(cls, folder: Path) -> Self:
        """The repository that holds `folder`."""
        output = _line(git(folder, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir"))
        inside, store = output.split("\n", 1)
        if inside != "true":
            return cls(Path(store), None)
        return cls(Path(store), Path(_line(git(folder, "rev-parse", "--show-toplevel"))).resolve())

    def ask(self, *arguments: str, feed: str = "") -> bytes:
        # A submodule's store may name a work tree that is gone.
        bare = () if self.root else (f"--git-dir={self.store}", f"--work-tree={self.store}")
        return git(self.root or self.store, *bare, *arguments, feed=feed)

    def names(self, *arguments: str) -> list[str]:
        """The answer of a command that ends each name with a null byte."""
        return os.fsdecode(self.ask(*arguments)).split("\0")[:-1]

    def commit(self, label: str) -> str | None:
        if "\0" in label:
            return None
        try:
            found = _line(self.ask("rev-parse", "--verify", "--end-of-options", label))
            # In two steps, since a suffix would become part of the pattern in ":/text".
            found = _line(self.ask("rev-parse", "--verify", f"{found}^{{commit}}"))
        except InputError:
            return None
        return found if found.isalnum() else None

    def read(self, commit: str, path: str) -> bytes | None:
        """A file of that commit, through links and submodules."""
        answer = self.ask("cat-file", "--batch", "--follow-symlinks", feed=f"{commit}:{path}\n")
        header, _, body = answer.partition(b"\n")
        if header.split()[1:2] == [b"blob"] and not header.endswith(b" missing"):
            return body[:-1]
        if header.startswith(b"symlink ") and self.root:
            outside = self.root / _line(body)
            return outside.read_bytes() if outside.is_file() else None
        for place, pinned, module in self.submodules(commit):
            if module and path.startswith(f"{place}/"):
                return module.read(pinned, path.removeprefix(f"{place}/"))
        return None

    def submodules(self, commit: str) -> Iterator[tuple[str, str, "Repository | None"]]:
        """The place and commit of each, and a repository on this machine that has that commit."""
        for entry in self.names("ls-tree", "-r", "-z", commit):
            if entry.startswith("160000 "):
                facts, place = entry.split("\t", 1)
                pinned = facts.split()[2]
                stores = [Repository(self.store / "modules" / place, None)]
                if self.root and (self.root / place / ".git").exists():
                    stores.insert(0, Repository.at(self.root / place))
                yield place, pinned, next((one for one in stores if one.commit(pinned)), None)

    def absent_submodules(self, commit: str) -> list[str]:
        absent = []
        for place, pinned, module in self.submodules(commit):
            inner = module.absent_submodules(pinned) if module else ["."]
            absent += [Path(place, path).as_posix() for path in inner]
        return absent

    def export(self, commit: str, target: Path) -> None:
        """Write what a checkout would. `git archive` would drop and rewrite files by attribute."""
        target.mkdir(parents=True, exist_ok=True)
        settings = [word for setting in _FOR_EXPORT for word in ("-c", setting)]
        command = [*settings, f"--git-dir={self.store}", f"--work-tree={target}"]
        with tempfile.TemporaryDirectory() as scratch:
            for step in (["read-tree", commit], ["checkout-index", "--all"]):
                git(target, *command, *step, GIT_INDEX_FILE=f"{scratch}/index")
        for place, pinned, module in self.submodules(commit):
            if module:
                module.export(pinned, target / place)
