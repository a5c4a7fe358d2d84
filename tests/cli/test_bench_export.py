import csv
import io
import json

from selftrust.bench.model import Case, Revision
from tests.bench.samples import failure, success


def exported(reader, *arguments):
    return json.loads(reader("export", "--out", "-", "--format", "json", *arguments).stdout)


def test_a_row_for_each_sample(reader, tmp_path):
    case = Case("mul", 2, Revision("v1", "abc"), {"threads": 4}, {"host": "mine", "count": 10})
    reader.fill({case: [success(2, 0.1 + 0.2, operations=10, figures={"n": 3}), failure()]})
    reader.fill({Case("open", 3): [1.0]})
    document = exported(reader)
    assert (document["format"], document["version"]) == ("selftrust-samples", 1)
    rows = document["samples"]
    assert [row["party"] for row in rows] == [1, 2, 1, 2, 3]
    expected = {"revision": "v1", "checks": "lazy", "threads": 4, "params.host": "mine"}
    expected |= {"host": "n2", "timed_wall_seconds": 0.1 + 0.2, "setup_rounds": 3, "figures.n": 3}
    assert rows[1].items() >= expected.items()
    assert rows[2]["count"] is None

    result = reader("export", "--out", tmp_path / "r.CSV")
    assert (result.stdout, "Left out 1 failed run;" in result.stderr) == ("", True)
    with open(tmp_path / "r.CSV", newline="") as file:
        assert list(csv.DictReader(file)) == [
            {key: "" if value is None else str(value) for key, value in row.items()}
            | {"format_version": "1"}
            for row in rows
        ]
    result = reader("export", "--out", tmp_path / "r.CSV", "--include-failed")
    assert result.stderr.startswith("Wrote 5 samples and 1 failed run to ")
    rows = exported(reader, "--campaign", 1, "--include-failed")["samples"]
    assert [(row["party"], row["error"]) for row in rows[1:]] == [
        (2, None),
        (None, failure().error),
    ]


def test_text_is_no_formula(reader):
    params = {"=key": "+1", "a": " @x", "b": "\t=1", "c": "-1", "d": -1, "e": 'é,"\n', "f": "\r=1"}
    reader.fill({Case("mul", 1, params=params): [1.0]}, name="=cmd|' /C calc'!A0")
    text = reader("export", "--out", "-").stdout
    [row] = csv.DictReader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    expected = {"'=key": "'+1", "a": "' @x", "b": "'\t=1", "c": "'-1", "d": -1, "e": 'é,"\n'}
    assert row.items() >= (expected | {"f": r"\r=1"}).items()
    assert row["campaign_name"].startswith("'=")
    assert exported(reader)["samples"][0].items() >= params.items()


def test_the_database_is_not_written_over(reader):
    reader.fill({Case("mul", 1): [1.0]})
    assert "unless --format" in reader("export", "--out", reader.path, status=2).stderr
    result = reader("export", "--out", reader.path, "--format", "csv", status=2)
    assert "is a database" in result.stderr
    assert len(exported(reader)["samples"]) == 1


def test_only_its_own_output_is_replaced_under_another_suffix(reader, tmp_path):
    reader.fill({Case("mul", 1): [1.0]})
    for kind in ("csv", "json", "csv"):
        reader("export", "--out", tmp_path / "samples.txt", "--format", kind)
    (notes := tmp_path / "notes.txt").write_text("mine")
    refused = reader("export", "--out", notes, "--format", "csv", status=2)
    assert ("is no CSV file" in refused.stderr, notes.read_text()) == (True, "mine")
