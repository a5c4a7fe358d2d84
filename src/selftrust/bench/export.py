"""Writes samples as CSV or JSON, one row for each party of each run."""

import csv
import functools
import json
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from selftrust.bench.model import METRICS, PHASES, show
from selftrust.bench.records import CaseRecord
from selftrust.bench.summary import figure_names
from selftrust.bench.terminal import finite, plain
from selftrust.options import CHOICES
from selftrust.wording import cell_text

VERSION = 1

_CASE = ("campaign", "campaign_name", "title", "benchmark", "revision", "commit", "committed")
_ALWAYS = ("parties", *CHOICES, "security", "paillier_bits")
_RUN = ("run", "repeat", "started", "error")
_SAMPLE = ("party", "host", "processor", "kernel_path", "python", "version", "operations")
_COSTS = tuple(f"{phase}_{metric}" for phase in PHASES for metric in METRICS)
_TAKEN = frozenset({*_CASE, *_RUN, *_SAMPLE, *_COSTS, "format_version"})


class Rows:
    """With `failed`, each failed run is a row too, with its error and no measurements."""

    def __init__(self, records: Sequence[CaseRecord], *, failed: bool) -> None:
        self._records, self._failed = records, failed
        used = (name for record in records for name in record.case.settings)
        self._axes = list(dict.fromkeys([*_ALWAYS, *used]))
        self._figures = figure_names(records)
        axes = [
            f"params.{name}" if name in _TAKEN or name.startswith("figures.") else name
            for name in self._axes
        ]
        figures = [f"figures.{name}" for name in self._figures]
        self.columns = [*_CASE, *axes, *_RUN, *_SAMPLE, *_COSTS, *figures]

    def __iter__(self) -> Iterator[list[Any]]:
        describe, measure = operator.attrgetter(*_SAMPLE), operator.attrgetter(*METRICS)
        for record in self._records:
            case = self._case(record)
            for run in record.runs:
                outcome = run.outcome
                start = [*case, run.id, run.repeat, outcome.started.isoformat(), outcome.error]
                if outcome.error is not None and self._failed:
                    yield start + [None] * (len(self.columns) - len(start))
                for sample in outcome.samples:
                    costs = (value for phase in PHASES for value in measure(sample.costs[phase]))
                    figures = map(sample.figures.get, self._figures)
                    yield [*start, *describe(sample), *costs, *figures]

    def _case(self, record: CaseRecord) -> list[Any]:
        case, revision = record.case, record.case.revision
        return [
            record.campaign.id,
            record.campaign.name,
            case.title,
            case.benchmark,
            revision.label,
            revision.commit,
            revision.committed and revision.committed.isoformat(),
            *finite([case.setting(name) for name in self._axes]),
        ]


def write_json(rows: Rows, file: TextIO) -> None:
    file.write(f'{{"format": "selftrust-samples", "version": {VERSION}, "samples": [')
    for number, row in enumerate(rows):
        file.write(",\n" if number else "\n")
        file.write(json.dumps(dict(zip(rows.columns, row, strict=True))))
    file.write("\n]}\n")


def write_csv(rows: Rows, file: TextIO) -> None:
    # All text is quoted, since a spreadsheet may also split at semicolons and tabs.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_cells([*rows.columns, "format_version"]))
    writer.writerows(_cells([*row, VERSION]) for row in rows)


def _cells(row: Iterable[Any]) -> list[Any]:
    return [v if v is None or type(v) in (int, float) else _text(show(v)) for v in row]


@functools.lru_cache(maxsize=1024)
def _text(text: str) -> str:
    return cell_text(plain(text, keep="\n\t"))


WRITERS = {"csv": write_csv, "json": write_json}
