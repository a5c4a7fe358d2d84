import math
import re

import pytest

from selftrust.bench.model import Case, Published
from tests.bench.samples import failure, success


def cells(text):
    return [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]


def test_campaigns(reader):
    reader.fill({Case("mul", 2): [1.0, failure()]}, name="one")
    reader.fill({Case("mul", 2): [1.0]}, name="two", finish=False)
    rows = [row[:2] + row[3:] for row in cells(reader("list").stdout)[1:]]
    assert rows == [["1", "one", "finished", "1/2", "1"], ["2", "two", "interrupted", "1/1", "0"]]
    assert [each["state"] for each in reader.json("list")["campaigns"]] == [r[2] for r in rows]
    assert "did you mean 'two'?" in reader("list", "twoo", status=2).stderr


def test_cases(reader):
    plain = Case("mul", 2, params={"count": 10}, published=[Published("A paper", 0.0274, 0.0001)])
    divided = Case("mul", 3, params={"count": 10})
    run = success(3, 2.0, preprocessing=1.5, operations=10, figures={"mults": 7})
    reader.fill({plain: [0.01, 0.02, 0.03, failure()], divided: [run]})
    assert cells(reader("list", 1).stdout)[3:] == cells("""\
        mul count=10
        parties  phase  runs  failed  time  CPU  rounds  sent  mults  published
        2  3  1  20.0 ± 10.0 ms  10.0 ms  4  1.00 kB  27.4 ± 0.1 ms
        3  total  1  200 ms  100 ms  24  5.10 kB  7
        online  50.0 ms  25.0 ms  4  100 B
        preprocessing  150 ms  75.0 ms  20  5.00 kB
        Time, CPU and sent are for one operation; rounds are for the whole run.
        Published: A paper

        Failed: mul parties=2 count=10, repeat 4: party 2: ValueError: wrong""")
    assert reader("list", "--errors").stdout.endswith("    Traceback\n    ValueError: wrong\n")
    first, second = reader.json("list", "made-up")["cases"]
    assert first["phases"]["timed"]["wall_seconds"]["mean"] == pytest.approx(0.02)
    assert first["failures"][0]["output"] == failure().output
    assert second["figures"]["mults"]["mean"] == 7


def test_names_stay_text_and_whole(reader):
    name = "[red]\x1b[2J\r\x9b\u202e" + "x" * 300
    case = Case(name, 2, params={name: name, "limit": math.inf}, title=name)
    reader.fill({case: [success(figures={name: 1}), failure(name, name)]}, name=name, note=name)
    reader.fill({case: [1.0]})
    for text in (reader("list", 1, "--errors").stdout, reader("compare", 1, 2).stdout):
        assert r"[red]\x1b[2J\r\x9b\u202e" + "x" * 300 in text
        assert text.replace("\n", "").isprintable()
    assert reader.json("list", 1)["cases"][0]["settings"][name] == name


@pytest.mark.parametrize("command", [["list"], ["export", "--out", "-"], ["compare", 1], []])
def test_a_misplaced_url_is_not_quoted(reader, command):
    result = reader(*command, "postgresql://ann:hush@127.0.0.1/db", status=2)
    assert result.output == "Error: a database's URL goes right after --db\n"
