"""A fixture for the commands that read results."""

import json

import pytest
from click.testing import CliRunner

from selftrust.cli import commands
from tests.bench.samples import fill


class Reader:
    def __init__(self, path):
        self.path = path

    def fill(self, results, **keywords):
        return fill(self.path, results, **keywords)

    def __call__(self, *arguments, status=0):
        words = ["bench", *map(str, arguments), "--db", str(self.path)]
        result = CliRunner().invoke(commands, words, catch_exceptions=False, color=True)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        text = self(*arguments, "--json", status=status).stdout
        return json.loads(text, parse_constant=pytest.fail)


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path / "results.sqlite")
