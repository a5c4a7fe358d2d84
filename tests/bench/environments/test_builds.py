"""Builds that run pip or the compiler, or copy whole libraries."""

import hashlib
import importlib.metadata
import importlib.util
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from selftrust.bench.environments import Builder, BuildFailed, platforms
from selftrust.bench.model import Revision
from tests.bench.environments.support import output, wheel, write

pytestmark = pytest.mark.services

CHECKOUT = Path(__file__).parents[3]
PROJECT = """
[build-system]
requires = ["setuptools", "selftrust"]
build-backend = "setuptools.build_meta"
[project]
name = "mine"
version = "{version}"
dependencies = ["selftrust >= 9", "numpy", "plugin == {version}"]
[tool.setuptools]
package-dir = {{"" = "lib"}}
"""
VERSIONS = "import importlib.metadata as m; print(*map(m.version, {}))"
COMPUTE = """
import selftrust, selftrust_worker.__main__
async def main(rt):
    return int(await rt.open(rt.random_share() * 0 + 7))
print(*selftrust.run_local(2, main, preprocessing="insecure"))
"""


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """Where pip looks first. The selftrust there is not to be taken."""
    folder = tmp_path / "wheels"
    wheel(folder, "selftrust", "99", ["absent-and-unwanted"])
    for version in "12":
        wheel(folder, "plugin", version, ["selftrust"])
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def names(environment):
    installed = importlib.metadata.distributions(path=list(map(str, environment.libraries)))
    return sorted(one.name.lower() for one in installed)


def test_a_host_like_this_one_needs_no_index_and_no_packages(repo, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    files = {".gitignore": "bench.py", "src/mine.py": "N = 1", "requirements.txt": "iniconfig"}
    repo.commit({**files, "perf/bench.py": "import mine, iniconfig; print(mine.N)"})
    write(repo.root, {"src/mine.py": "N = 2"})
    builder = Builder(repo.root / "perf", None, ["bench.py"], print)
    environment = builder.environment(Revision(""), platforms.here())
    assert output(environment, COMPUTE, bare=True) == "7 7"
    assert output(environment, "exec(open('bench.py').read())", bare=True) == "2"
    assert {"selftrust", "twisted"} <= set(names(environment))
    assert not {"matplotlib", "sqlalchemy", "pytest"} & set(names(environment))


def test_a_host_with_another_python_gets_its_own_wheels(tmp_path):
    minor = 12 if platforms.here().version == (3, 11) else 11
    host = replace(platforms.here(), version=(3, minor))
    environment = Builder(tmp_path, None, [], print).environment(Revision(""), host)
    modules = [path.name for one in environment.libraries for path in one.glob("gmpy2/*.so")]
    assert [f"cpython-3{minor}" in name for name in modules] == [True]


def test_a_project_is_installed_with_its_dependencies_but_our_selftrust(repo, wheels):
    for version in "12":
        repo.commit({"pyproject.toml": PROJECT.format(version=version), "lib/mine.py": ""})
    ours = importlib.metadata.version("selftrust")
    code = "import mine, plugin, numpy; " + VERSIONS.format(["mine", "plugin", "selftrust"])
    for label, version in [("HEAD~1", "1"), ("HEAD", "2")]:
        environment = repo.build(label)
        assert output(environment, code) == f"{version} {version} {ours}"
        assert names(environment) == ["mine", "plugin"]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_requirements_are_installed_without_pip(repo, wheels, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "pip" else find_spec(n))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    sealed = hashlib.sha256(wheel(wheels, "sealed", "3").read_bytes()).hexdigest()
    wheel(repo.root / "vendor", "local", "4")
    lines = ["plugin<2", f"sealed==3 --hash=sha256:{sealed}", "./vendor/local-4-py3-none-any.whl"]
    repo.commit({"requirements.txt": "\n".join(lines)})
    assert output(repo.build(), VERSIONS.format(["plugin", "sealed", "local"])) == "1 3 4"
    repo.commit({"requirements.txt": "plugin==7"})
    with pytest.raises(BuildFailed, match="No matching distribution found for plugin==7"):
        repo.build()


def test_an_application_is_no_package_and_a_broken_project_says_why(repo):
    pyproject = '[project]\nname = "app"\nversion = "1"\n'
    repo.commit({"pyproject.toml": pyproject, "one.py": "N = 1", "two.py": ""})
    assert output(repo.build(), "import one; print(one.N)") == "1"
    repo.commit({"setup.py": "raise ValueError('no such luck')"})
    with pytest.raises(BuildFailed, match="the project at HEAD: ValueError: no such luck"):
        repo.build()


@pytest.mark.timeout(1200)
def test_each_revision_of_selftrust_has_its_own_code_and_kernel(repo):
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True)
    for name in tracked.split("\0")[:-1]:
        (repo.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, repo.root / name)
    # Unoptimised, it compiles in a fraction of the time.
    manifest = (repo.root / "kernel/Cargo.toml").read_text().partition("[profile.release]")[0]
    write(repo.root, {"kernel/Cargo.toml": manifest + "[profile.release]\nopt-level = 0\n"})
    crate = (repo.root / "kernel/src/lib.rs").read_text()
    code = """
import ctypes, selftrust._kernel, selftrust.mark
print(selftrust.mark.N, ctypes.CDLL(selftrust._kernel.__file__).mark())
"""
    for python, rust, compiles in [(1, 1, True), (2, 1, False), (3, 3, True)]:
        mark = f'#[unsafe(no_mangle)]\npub extern "C" fn mark() -> i32 {{ {rust} }}\n'
        repo.commit({"src/selftrust/mark.py": f"N = {python}", "kernel/src/lib.rs": crate + mark})
        said = []
        assert output(repo.build(files=[], say=said.append), code) == f"{python} {rust}"
        assert any("Compiling" in line for line in said) == compiles
