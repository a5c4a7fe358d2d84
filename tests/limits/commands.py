"""Commands, in the process of their test."""

import shlex

from click.testing import CliRunner

from selftrust.cli import commands
from tests.limits.rows import demand


def invoke(line, given=None):
    return CliRunner().invoke(commands, shlex.split(line), input=given, catch_exceptions=False)


def refuses(result, words, status=2):
    assert result.exit_code == status, result.output[-1000:]
    demand(words, result.stderr)


def command_refuses(line, words, given=None, status=2):
    refuses(invoke(line, given), words, status)
