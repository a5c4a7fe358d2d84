import sys

import pytest
from packaging.requirements import Requirement

from selftrust.bench.environments.dependencies import closure
from selftrust.bench.environments.requirements import Needs, read_requirements
from tests.bench.environments.support import write


@pytest.mark.parametrize(
    "line",
    [
        "SelfTrust[postgresql]>=9",
        "selftrust==0.1.0 --hash=sha256:00",
        "selftrust @ git+https://example.org/fork.git",
        "-e git+https://example.org/fork.git#egg=selftrust",
        "git+https://example.org/selftrust.git@v1",
        "-e ../selftrust",
        "selftrust-0.1.0-cp311-abi3-linux_x86_64.whl",
    ],
)
def test_selftrust_is_never_asked_for(line):
    needs = Needs()
    needs.add([line])
    assert needs == Needs()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_are_read_as_people_save_them(tmp_path, encoding):
    text = "one>=1  # why\r\n-r more/list.txt\r\n-e ./local\r\nthree==3 \\\r\n --hash=sha256:00\r\n"
    more = "--pre\nselftrust-extras\n-r ../requirements.txt\n"
    write(tmp_path, {"requirements.txt": text.encode(encoding), "more/list.txt": more})
    needs = Needs()
    needs.add(read_requirements(tmp_path / "requirements.txt"))
    assert list(map(str, needs.named)) == ["one>=1", "selftrust-extras"]
    assert (needs.located, needs.options) == (["./local"], ["--pre"])
    assert [line.split() for line in needs.hashed] == [["three==3", "--hash=sha256:00"]]


def test_a_closure_follows_extras_and_the_hosts_markers(tmp_path):
    requires = ['b; extra == "x"', 'c; extra == "y"', 'd; python_version < "3.2"', "selftrust"]
    for name, lines in [("a", requires), ("b", ["a>=2"]), ("c", [])]:
        text = f"Name: {name}\nVersion: 1\n" + "".join(f"Requires-Dist: {one}\n" for one in lines)
        write(tmp_path, {f"{name}-1.dist-info/METADATA": text})
    path = [str(tmp_path), *sys.path]
    found, missing = closure([Requirement("A[x]")], path, {"python_version": "3.1"})
    assert sorted(found) == ["a", "b"]
    assert sorted(need.name for need in missing) == ["a", "d"]
