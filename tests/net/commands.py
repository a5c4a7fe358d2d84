"""Running the commands that deal with keys and rosters."""

import subprocess
import sys

from click.testing import CliRunner

from selftrust.cli import commands


def invoke(*arguments, input=None):
    words = list(map(str, arguments))
    return CliRunner().invoke(commands, words, input=input, catch_exceptions=False)


def spawn(*arguments, **options):
    options = {"stdin": subprocess.DEVNULL, "text": True, **options}
    command = [sys.executable, "-m", "selftrust", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def assert_refused(result, words):
    assert result.exit_code == 2
    assert result.stdout == ""
    assert words in result.stderr
    assert len(result.stderr.splitlines()) <= 2
