"""From the names of revisions to commits."""

import difflib
import os
from datetime import UTC, datetime
from pathlib import Path

from selftrust.bench.environments.git import Repository
from selftrust.bench.model import Revision
from selftrust.errors import InputError


def resolve(repository: Path, label: str) -> Revision:
    found = Repository.at(repository)
    commit = found.commit(label)
    if commit is None:
        refs = os.fsdecode(found.ask("for-each-ref", "--format=%(refname:short)")).split()
        remote = [ref for ref in refs if ref.endswith(f"/{label}")]
        others = [ref for ref in ["HEAD", *refs] if ref != label]
        nearest = remote or difflib.get_close_matches(label, others, n=1, cutoff=0.4)
        cure = f"did you mean {nearest[0]!r}?" if nearest else "name a branch, a tag or a commit"
        raise InputError(f"{found.root or found.store} has no revision {label!r}; {cure}")
    return Revision(label, commit, _committed(found, commit))


def on_disk(folder: Path) -> Revision:
    """The files as they are. Untracked files, such as results, do not count as a change."""
    try:
        found = Repository.at(folder)
        commit = found.commit("HEAD")
        if commit is None or found.root is None:
            return Revision("")
        changed = found.ask("status", "--porcelain", "--untracked-files=no")
        return Revision("", commit + ("+" if changed else ""), _committed(found, commit))
    except InputError:
        return Revision("")


def _committed(repository: Repository, commit: str) -> datetime:
    seconds = repository.ask("rev-list", "--max-count=1", "--timestamp", commit, "--").split()[0]
    return datetime.fromtimestamp(int(seconds), UTC)
