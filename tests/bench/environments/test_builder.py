import shutil
from pathlib import Path

import pytest

import selftrust
from selftrust.bench.environments import Builder, resolve
from selftrust.bench.model import Revision
from selftrust.errors import InputError
from tests.bench.environments.support import Repo, output, write


def state(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def seen(environment, file):
    return (environment.files / environment.workdir / file).read_text()


def test_local_parties_get_this_selftrust_and_the_real_folder(tmp_path):
    environment = Builder(tmp_path, None, ["bench.py"], print).environment(Revision(""), None)
    assert environment.files == tmp_path
    found = output(
        environment, "import selftrust_worker, selftrust as s; print(s.__file__)", bare=True
    )
    assert Path(found).samefile(selftrust.__file__)
    again = Builder(tmp_path, None, [], print).environment(Revision(""), None)
    assert (again.libraries, again.files) == (environment.libraries, None)


def test_each_revision_has_its_own_code_and_the_repository_is_untouched(repo):
    repo.commit({"perf/bench.py": "old", "top.py": "N = 1", "src/inner/__init__.py": "N = 10"})
    repo.commit({"perf/bench.py": "new", "top.py": "N = 2", "src/inner/__init__.py": "N = 20"})
    repo.git("config", "core.splitIndex", "true")
    write(repo.root, {"perf/bench.py": "edited", "top.py": "N = 3"})
    repo.git("add", "top.py")
    before = state(repo.root)
    builder = Builder(repo.root / "perf", None, ["bench.py"], print)
    for label, text, total in [("HEAD~1", "old", "11"), ("HEAD", "new", "22")]:
        revision = resolve(repo.root, label)
        assert builder.source(revision, "bench.py") == text.encode()
        environment = builder.environment(revision, None)
        assert seen(environment, "bench.py") == text
        assert output(environment, "import top, inner; print(top.N + inner.N)") == total
    assert builder.source(Revision(""), "bench.py") == b"edited"
    assert state(repo.root) == before


def test_a_commit_is_built_once_under_any_name(repo, cache):
    repo.commit({"bench.py": "", "src/inner.py": ""})
    first = repo.build("HEAD")
    before = state(cache)
    assert repo.build("main") == first
    assert state(cache) == before
    assert list(first.files.glob("__pycache__/bench.*.pyc"))


def test_an_export_is_what_a_checkout_would_be(repo, tmp_path):
    write(tmp_path, {"beyond.py": "beyond"})
    (repo.root / "bench.py").symlink_to("real/file.py")
    (repo.root / "out.py").symlink_to("../beyond.py")
    attributes = "real export-ignore\n*.py export-subst\n"
    repo.commit({".gitattributes": attributes, "real/file.py": "$Format:%H$"})
    repo.git("sparse-checkout", "set", "elsewhere")
    builder, revision = Builder(repo.root, None, [], print), resolve(repo.root, "HEAD")
    for file, text in [("bench.py", "$Format:%H$"), ("out.py", "beyond")]:
        assert seen(repo.build(), file) == builder.source(revision, file).decode() == text


def test_submodules_are_at_their_pinned_commits(repo, tmp_path):
    inner = Repo(tmp_path / "inner")
    inner.commit({"bench.py": "pinned"})
    repo.git("submodule", "add", str(inner.root), "lib")
    repo.commit({})
    inner.commit({"bench.py": "later"})
    repo.git("submodule", "update", "--remote")
    builder = Builder(repo.root, None, [], print)
    assert builder.source(resolve(repo.root, "HEAD"), "lib/bench.py") == b"pinned"
    shutil.rmtree(repo.root / "lib")
    assert seen(repo.build(), "lib/bench.py") == "pinned"
    shutil.rmtree(repo.root / ".git" / "modules")
    said = []
    assert list((repo.build(say=said.append).files / "lib").iterdir()) == []
    assert "submodule lib" in said[0]


def test_a_file_that_a_revision_lacks_is_named(repo, cache):
    repo.commit({"folder/other.py": ""})
    write(repo.root, {"bench.py": ""})
    builder, revision = Builder(repo.root, None, [], print), resolve(repo.root, "main")
    for file in ["bench.py", "folder", "a blob.py"]:
        with pytest.raises(InputError, match=f"revision main .* has no file {file}"):
            builder.source(revision, file)
    with pytest.raises(InputError, match="absolute path"):
        builder.source(revision, str(repo.root / "folder/other.py"))
    with pytest.raises(InputError, match="cannot read"):
        builder.source(Revision(""), "absent.py")
    assert not cache.exists()


def test_a_bare_repository_serves_a_campaign_outside_it(repo, tmp_path):
    repo.commit({"top.py": "N = 1"})
    repo.git("clone", "--bare", ".", "../bare.git")
    write(tmp_path, {"perf/bench.py": "on disk"})
    builder = Builder(tmp_path / "perf", tmp_path / "bare.git", ["bench.py"], print)
    environment = builder.environment(resolve(tmp_path / "bare.git", "main"), None)
    assert environment.files == tmp_path / "perf"
    assert output(environment, "import top; print(top.N)") == "1"


def test_files_inside_and_outside_the_repository_keep_their_paths(repo, tmp_path):
    repo.commit({"bench.py": "committed"})
    write(tmp_path, {"perf/own.py": "on disk", "my repo/bench.py": "edited"})
    environment = repo.build(files=["own.py", "../my repo/bench.py"], folder="../perf")
    assert seen(environment, "own.py") == "on disk"
    assert seen(environment, "../my repo/bench.py") == "committed"
    (repo.root / "new").mkdir()
    assert seen(repo.build(files=["../bench.py"], folder="new"), "../bench.py") == "committed"


@pytest.mark.parametrize(
    "metadata",
    [
        {"pyproject.toml": '[project]\nname = "selftrust"'},
        {"setup.cfg": "[metadata]\nname=selftrust"},
    ],
)
def test_one_file_on_disk_serves_all_revisions_of_selftrust(repo, metadata):
    repo.commit({"bench.py": "committed", **metadata})
    write(repo.root, {"bench.py": "on disk"})
    builder = Builder(repo.root, None, ["bench.py"], print)
    assert builder.source(resolve(repo.root, "HEAD"), "bench.py") == b"on disk"
