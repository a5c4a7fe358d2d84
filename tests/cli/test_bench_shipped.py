"""`selftrust bench shipped`."""

import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from selftrust.bench import shipped
from selftrust.bench.campaign import read_campaign
from selftrust.bench.worker.catalogue import BUILTINS
from selftrust.cli import commands


def show(*arguments, **keywords):
    command = [sys.executable, "-m", "selftrust", "bench", "shipped", *arguments]
    return subprocess.run(command, capture_output=True, **keywords)


def test_the_list_has_every_name():
    heads = re.findall(r"^ {2,4}(\S+)", show(text=True).stdout, re.M)
    builtins = [word for name, each in BUILTINS.items() for word in (name, *each.parameters)]
    assert heads == builtins + shipped.names()


def test_each_parameter_has_its_choices_limit_and_default():
    """The manual leaves them to this list."""
    text = re.sub(r"(?<=\w-)\n +", "", show(text=True).stdout)  # A line may end within a choice.
    entries = re.findall(r"^ {4}\S.*(?:\n {20}.*)*", text, re.M)
    parameters = [each for builtin in BUILTINS.values() for each in builtin.parameters.values()]
    for entry, parameter in zip(entries, parameters, strict=True):
        entry = " ".join(entry.split())
        if parameter.choices:
            assert f"One of {', '.join(parameter.choices)}." in entry
        if parameter.most:
            assert f"At most {parameter.most}." in entry
        assert (
            "Unset, " if parameter.default is None else f"Default: {parameter.default}."
        ) in entry


@pytest.mark.parametrize("name", shipped.names())
def test_a_dry_run_shows_every_run_of_a_campaign(name):
    printed = CliRunner().invoke(commands, ["bench", "run", name, "--dry-run"]).stdout
    runs = sum(entry.repeats for entry in read_campaign(name).entries)
    assert printed.count(", repeat ") == runs > 0


def test_a_campaign_is_printed_as_it_is_in_any_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    printed = show("orlandi-table-6").stdout
    assert printed == shipped.path("orlandi-table-6").read_bytes()
    assert "λ" in printed.decode()


def test_an_unknown_name_is_answered_with_the_known_ones():
    done = show("../shipped/haenni", text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no shipped campaign is called '../shipped/haenni'; there are auctions, " in done.stderr
