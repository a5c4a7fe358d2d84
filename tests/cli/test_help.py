"""Every command's help shows a true example, and comes without the heavy libraries."""

import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from selftrust.cli import commands
from tests.commands import check_call, check_flags, find, shown_in, walk

PATHS = [path for path, _ in walk()]
# Each of these takes a good part of the half second in which a command is to start.
HEAVY = {"twisted", "OpenSSL", "numpy", "sqlalchemy", "alembic", "matplotlib", "dask"}
# These are cheaper, and some commands need them to describe their options.
MIDDLING = {"cryptography", "Crypto", "gmpy2", "rich"}
SHOW_ALL = """
import sys
from tests.commands import commands, walk

# The walk imports a command only when it comes to it.
for path, _ in walk():
    commands.main([*path, "--help"], standalone_mode=False)
    print(*path, ":", *{name.partition(".")[0] for name in sys.modules}, file=sys.stderr)
"""


@pytest.mark.parametrize("path", PATHS, ids=" ".join)
def test_help_has_an_example_of_its_command(path):
    result = CliRunner().invoke(commands, [*path, "--help"])
    assert result.exit_code == 0
    examples = list(shown_in(result.stdout.partition("Example")[2]))
    assert path in [find(arguments)[0][: len(path)] for arguments in examples]
    for arguments in examples:
        check_call(arguments)


@pytest.mark.parametrize("path", PATHS, ids=" ".join)
def test_no_option_shows_two_defaults(path):
    for option in CliRunner().invoke(commands, [*path, "--help"]).stdout.split("\n  -"):
        assert option.count("[default:") <= 1


def test_no_help_imports_anything_heavy():
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", SHOW_ALL], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    lines = [line.split(":") for line in done.stderr.splitlines()]
    assert [tuple(path.split()) for path, _ in lines] == PATHS
    for path, imported in lines:
        assert "click" in imported.split()
        assert not HEAVY.intersection(imported.split()), f"selftrust {path}--help"
    assert not MIDDLING.intersection(lines[0][1].split())


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("selftrust mix stir", AssertionError),
        ("selftrust mix", AssertionError),
        ("selftrust demo --bid 1,2", AssertionError),
        ("$ selftrust run a.py \\\n  --local three", click.BadParameter),
        ("selftrust keygen ann --out ann", click.MissingParameter),
    ],
)
def test_a_false_example_is_noticed(line, error):
    [arguments] = shown_in(line)
    with pytest.raises(error):
        check_call(arguments)


def test_a_synopsis_may_have_placeholders_but_no_unknown_flag():
    check_flags(["run", "PROGRAM.py", "--local", "N", "[--each", "A,B]", "--", "--mine"])
    with pytest.raises(AssertionError, match="--every"):
        check_flags(["run", "PROGRAM.py", "[--every", "A,B]"])
