from datetime import UTC, datetime

import pytest

from selftrust.bench.environments import on_disk, resolve
from selftrust.bench.model import Revision
from selftrust.errors import InputError
from tests.bench.environments.support import write


def test_labels_lead_to_commits(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-01T12:00:00+02:00")
    first = repo.commit({"one": "1"})
    repo.git("tag", "--annotate", "--message=first", "v1")
    repo.git("update-ref", "refs/tags/-odd", first)
    repo.commit({"two": "2"})
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    when = datetime(2024, 3, 1, 10, tzinfo=UTC)
    for label in ["v1", "HEAD~1", first[:8], "-odd", ":/Change one"]:
        assert resolve(repo.root, label) == Revision(label, first, when)


@pytest.mark.parametrize("label", ["", "--all", "^HEAD", "HEAD..HEAD", "HEAD:one", "a\0", "f" * 40])
def test_what_is_no_commit_is_refused(repo, label):
    repo.commit({"one": "1"})
    with pytest.raises(InputError, match="has no revision"):
        resolve(repo.root, label)


def test_the_nearest_ref_is_named(repo):
    repo.git("update-ref", "refs/remotes/origin/fix", repo.commit({"one": "1"}))
    for label, nearest in [("mian", "main"), ("fix", "origin/fix")]:
        with pytest.raises(InputError, match=f"did you mean '{nearest}'"):
            resolve(repo.root, label)


def test_only_tracked_files_change_the_revision_on_disk(repo):
    assert on_disk(repo.root) == Revision("")
    commit = repo.commit({"sub/one": "1"})
    write(repo.root, {"results.csv": ""})
    assert on_disk(repo.root / "sub").commit == commit
    write(repo.root, {"sub/one": "2"})
    assert on_disk(repo.root).commit == commit + "+"


def test_without_a_repository_or_git(repo, tmp_path, monkeypatch):
    repo.commit({"one": "1"})
    assert on_disk(tmp_path) == Revision("")
    with pytest.raises(InputError, match="git cannot read"):
        resolve(tmp_path / "missing", "HEAD")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert on_disk(repo.root) == Revision("")
    with pytest.raises(InputError, match="cannot run git"):
        resolve(repo.root, "HEAD")
