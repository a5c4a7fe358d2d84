import pytest
from click.testing import CliRunner

from selftrust.bench.model import Case
from selftrust.bench.store import open_database
from selftrust.cli.bench import command
from selftrust.errors import SelftrustError
from tests.bench.report.pages import parse, rows, texts
from tests.bench.samples import fill


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SELFTRUST_BENCH_DB", raising=False)
    for seconds, name in enumerate(["first", "zweite Größe"], 1):
        fill("selftrust-bench.sqlite", {Case("mul", 2): [seconds]}, name=name)
    return tmp_path


def report(*arguments):
    return CliRunner().invoke(command, ["report", *arguments], catch_exceptions=False)


def test_all_campaigns_or_those_named(folder):
    result = report()
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Wrote report.html.\n")
    page = parse((folder / "report.html").read_text("utf-8"))
    assert texts(page, ".//nav//b") == ["zweite Größe", "first"]

    report("--campaign", "first", "--out", "one.html")
    [table] = parse((folder / "one.html").read_text("utf-8")).iter("table")
    assert rows(table)[0]["Time for one operation/Mean"] == "1.00 s"


def test_it_replaces_a_page_an_empty_file_or_its_own_output(folder):
    (folder / "page.HTM").write_text("earlier")
    (folder / "made-by-mktemp").touch()
    for name in ("page.HTM", "made-by-mktemp", "made-by-mktemp"):
        report("--campaign", "first", "--out", name)
        assert "Time for one operation" in (folder / name).read_text("utf-8")


def test_an_empty_database(folder):
    with open_database("empty.sqlite", create=True):
        report("--db", "empty.sqlite")
    assert "no results yet" in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--campaign", "frist"], "did you mean 'first'"),
        (["--db", "missing.sqlite"], "missing.sqlite"),
        (["--out", "selftrust-bench.sqlite"], "is a database"),
        (["--out", "nowhere/report.html"], "cannot write"),
        (["--out", "campaign.toml"], "exists and is no HTML file"),
    ],
)
def test_a_mistake_changes_no_file(folder, arguments, message):
    (folder / "report.html").write_text("earlier")
    (folder / "campaign.toml").write_text("repeats = 5")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(SelftrustError, match=message):
        report(*arguments)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
