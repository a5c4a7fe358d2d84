"""The programs in the documentation print what it says they do."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from selftrust import SecureInt
from tests.parties import agreed

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text() for page in PAGES)
FILES = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", TEXT, re.S))
# test_examples.py has the runs of examples/.
RUNS = re.findall(r"```console\n\$ selftrust (run (?!examples/).*?)\n(.*?)```", TEXT, re.S)
SCRIPTS = {"test_product.py", "chair.py"}


@pytest.fixture
def folder(tmp_path):
    for name, code in FILES.items():
        (tmp_path / name).write_text(code)
    return tmp_path


def test_every_program_is_run_here():
    assert {command.split()[1] for command, _ in RUNS} | SCRIPTS == set(FILES)


@pytest.mark.services
@pytest.mark.parametrize(("command", "output"), RUNS, ids=[run[0].split()[1] for run in RUNS])
def test_a_documented_run(folder, command, output):
    arguments = [sys.executable, "-m", "selftrust", *shlex.split(command)]
    done = subprocess.run(
        [*arguments, "--preprocessing", "insecure"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.splitlines()) == output.splitlines()


def test_the_documented_test(folder):
    runpy.run_path(folder / "test_product.py")["test_product"]()


def test_the_documented_election(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    runpy.run_path("chair.py")
    assert f"$ python chair.py\n{capsys.readouterr().out}```" in TEXT


def test_the_table_of_comparison_costs():
    def row(head):
        [line] = [line for line in TEXT.splitlines() if line.startswith(f"| {head} | ")]
        return [int(cell) for cell in line.split("|")[2:-1]]

    async def main(rt):
        costs = []
        for compare in (SecureInt.__lt__, SecureInt.__eq__):
            for bits in row("Triples, for m ="):
                before = rt.stats.online.triples
                await rt.open(compare(*SecureInt.input(rt, rt.players, 0, bits=bits)))
                costs.append(rt.stats.online.triples - before)
        return costs

    assert agreed(2, main) == row("`<`, `<=`, `>`, `>=`") + row("`==`, `!=`")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
