import contextlib
import sqlite3

import pytest

from selftrust.bench.environments import snapshot
from selftrust.errors import InputError
from tests.bench.environments.support import Repo, write

CLUTTER = {
    "env/pyvenv.cfg": "",
    "env/lib/module.py": "",
    "__pycache__/bench.pyc": "",
    ".mypy_cache/CACHEDIR.TAG": "",
    "results.db-wal": "",
}


def chosen(folder):
    top, paths = snapshot.choose(folder)
    return sorted(str(path.relative_to(top)) for path in paths)


def clutter(folder):
    write(folder, CLUTTER)
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as database:
        database.execute("create table results (x)")
    write(folder, CLUTTER)


def test_a_repository_gives_what_is_not_ignored(repo):
    repo.commit({".gitignore": "*.log\nscratch/\n", "perf/bench.py": "", "deleted.py": ""})
    (repo.root / "deleted.py").unlink()
    write(repo.root, {"new.py": "", "noise.log": "", "scratch/try.py": ""})
    Repo(repo.root / "nested").commit({"inner.py": ""})
    clutter(repo.root)
    assert chosen(repo.root / "perf") == [
        ".gitignore",
        "nested/inner.py",
        "new.py",
        "perf/bench.py",
    ]
    assert chosen(repo.root / "scratch") == ["try.py"]


def test_a_plain_folder_gives_its_files_through_links(tmp_path):
    folder = tmp_path / "perf"
    write(tmp_path, {"perf/bench.py": "", "data/rows.csv": ""})
    for name, target in [("data", "../data"), ("loop", "."), ("up", ".."), ("broken", "none")]:
        (folder / name).symlink_to(target)
    clutter(folder)
    assert chosen(folder) == ["bench.py", "data/rows.csv"]


def test_named_files_are_laid_out_wherever_they_are(tmp_path):
    folder = tmp_path / "perf"
    base, files = snapshot.lay_out(folder, folder, [folder / "a.py"], ["../common/b.py"])
    assert (base, sorted(files)) == (tmp_path, ["common/b.py", "perf", "perf/a.py"])


def test_too_much_is_refused(tmp_path):
    with (tmp_path / "film").open("wb") as file:
        file.truncate(snapshot.MOST_BYTES + 1)
    with pytest.raises(InputError, match="more than 200 MB"):
        snapshot.choose(tmp_path)
