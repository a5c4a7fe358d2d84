"""`selftrust bench shipped`."""

import re
import subprocess
import sys

from selftrust.bench import shipped
from selftrust.bench.worker.catalogue import BUILTINS


def show(*arguments, **keywords):
    command = [sys.executable, "-m", "selftrust", "bench", "shipped", *arguments]
    return subprocess.run(command, capture_output=True, **keywords)


def test_the_list_has_every_name():
    heads = re.findall(r"^ {2,4}(\S+)", show(text=True).stdout, re.M)
    builtins = [word for name, each in BUILTINS.items() for word in (name, *each.parameters)]
    assert heads == builtins + shipped.names()


def test_a_campaign_is_printed_as_it_is_in_any_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    printed = show("orlandi-table-6").stdout
    assert printed == shipped.path("orlandi-table-6").read_bytes()
    assert "λ" in printed.decode()


def test_an_unknown_name_is_answered_with_the_known_ones():
    done = show("../shipped/haenni", text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no shipped campaign is called '../shipped/haenni'; there are auctions, " in done.stderr
