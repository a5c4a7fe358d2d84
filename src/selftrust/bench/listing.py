"""Campaigns and their cases, as text and as JSON."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from selftrust.bench.analysis import comparisons, fits
from selftrust.bench.analysis_tables import analysis_tables
from selftrust.bench.model import METRICS, PHASES, Case, Published, Revision, repeat_name, show
from selftrust.bench.records import CampaignRecord, CaseRecord, RunRecord
from selftrust.bench.summary import figure_names, figure_values, format_value, run_values, summarise
from selftrust.bench.terminal import plain, table

_COLUMNS = {"wall_seconds": "time", "cpu_seconds": "CPU", "rounds": "rounds", "bytes_sent": "sent"}


def campaign_table(campaigns: Sequence[CampaignRecord]) -> str:
    rows = [
        [
            str(campaign.id),
            campaign.name,
            f"{campaign.started.astimezone():%Y-%m-%d %H:%M}",
            campaign.state,
            f"{campaign.succeeded_runs}/{campaign.planned_runs}",
            str(campaign.failed_runs),
        ]
        for campaign in campaigns
    ]
    headers = ["campaign", "name", "started", "state", "runs", "failed"]
    return table(headers, rows, right=range(4, 6))


def case_table(records: Sequence[CaseRecord]) -> str:
    """A table for each benchmark. Times and bytes are for one operation."""
    parts: list[str] = []
    for section in _sections(records):
        benchmarks = defaultdict(list)
        for record in section:
            benchmarks[record.case.benchmark].append(record)
        parts += map(_section, benchmarks.values())
        for cells in analysis_tables(section):
            numbers = [n for n, name in enumerate(cells.headings) if name != "source"]
            body = table(cells.headings, cells.rows, right=range(cells.labels, numbers[-1] + 1))
            parts.append(f"{plain(cells.caption)}\n{body}")
    return "\n\n".join(parts)


def _sections(records: Sequence[CaseRecord]) -> list[list[CaseRecord]]:
    """As a report has them."""
    sections = defaultdict(list)
    for record in records:
        sections[record.campaign.id, record.case.title or record.case.benchmark].append(record)
    return list(sections.values())


def revision_name(revision: Revision) -> str:
    """Its label and the start of its commit."""
    commit = revision.commit.rstrip("+")[:8] + "+" * revision.commit.endswith("+")
    if not revision.label or revision.commit.startswith(revision.label):
        return commit
    return f"{revision.label} ({commit})" if commit else revision.label


def _axis(case: Case, name: str) -> str:
    value = revision_name(case.revision) if name == "revision" else case.setting(name)
    return "" if value is None else show(value)


def _section(records: Sequence[CaseRecord]) -> str:
    first = records[0].case
    names = [*dict.fromkeys(name for r in records for name in r.case.settings), "revision"]
    varying = [name for name in names if len({_axis(r.case, name) for r in records}) > 1]
    fixed = [f"{n}={_axis(first, n)}" for n in names if n not in varying and _axis(first, n)]
    heading = " ".join([*([f"{first.title}:"] if first.title else []), first.benchmark, *fixed])
    figures = figure_names(records)
    rows = []
    for record in records:
        axes = [_axis(record.case, name) for name in varying]
        failed = len(_failed(record))
        counts = [str(len(record.runs) - failed), str(failed or "")]
        recorded = [_cell(figure_values(record, name), name) for name in figures]
        published = "; ".join(map(_published, record.case.published))
        divided = any(run_values(record, "wall_seconds", "preprocessing"))
        phase = "total" if divided else ""
        rows.append([*axes, phase, *counts, *_costs(record, "timed"), *recorded, published])
        for phase in ("online", "preprocessing") if divided else ():
            before, after = [""] * len(axes), [""] * (len(figures) + 1)
            rows.append([*before, phase, "", "", *_costs(record, phase), *after])
    headers = [*varying, "phase", "runs", "failed", *_COLUMNS.values(), *figures, "published"]
    sources = dict.fromkeys(figure.source for r in records for figure in r.case.published)
    body = table(headers, rows, right=range(len(varying) + 1, len(headers)))
    notes = [*_unit(records), *(plain(f"Published: {source}") for source in sources)]
    return "\n".join([plain(heading), body, *notes])


def _unit(records: Sequence[CaseRecord]) -> list[str]:
    """Without this line, a larger batch seems to take less time than a smaller one."""
    samples = (sample for r in records for run in r.runs for sample in run.outcome.samples)
    if all(sample.operations == 1 for sample in samples):
        return []
    return ["Time, CPU and sent are for one operation; rounds are for the whole run."]


def _costs(record: CaseRecord, phase: str) -> list[str]:
    return [_cell(run_values(record, metric, phase), metric) for metric in _COLUMNS]


def _cell(values: Sequence[float], metric: str) -> str:
    summary = summarise(values)
    if summary is None:
        return ""
    deviation = summary.deviation if metric == "wall_seconds" or metric not in METRICS else None
    return format_value(summary.mean, metric, deviation)


def _published(figure: Published) -> str:
    value = format_value(figure.value, figure.metric, figure.deviation)
    name = _COLUMNS.get(figure.metric, figure.metric)
    return value if figure.metric == "wall_seconds" else f"{name} {value}"


def _failed(record: CaseRecord) -> list[RunRecord]:
    return [run for run in record.runs if run.outcome.error is not None]


def failures(records: Sequence[CaseRecord], *, in_full: bool = False) -> str:
    """A line for each failed run, with its cause. `in_full` adds its error output."""
    lines = []
    for record in records:
        for run in _failed(record):
            which = repeat_name(run.repeat)
            lines.append(plain(f"Failed: {record.case}, {which}: {run.outcome.error}"))
            if in_full:
                output = run.outcome.output.expandtabs().splitlines()
                lines += [f"    {plain(line)}".rstrip() for line in output]
    return "\n".join(lines)


def campaign_document(campaign: CampaignRecord) -> dict[str, Any]:
    document = dataclasses.asdict(campaign)
    del document["running"]
    return document | {
        "started": campaign.started.isoformat(),
        "finished": campaign.finished and campaign.finished.isoformat(),
        "state": campaign.state,
    }


def case_identity(record: CaseRecord) -> dict[str, Any]:
    case = record.case
    return {
        "campaign": record.campaign.id,
        "title": case.title,
        "benchmark": case.benchmark,
        "revision": case.revision.label,
        "commit": case.revision.commit,
        "settings": case.settings,
    }


def analysis_documents(records: Sequence[CaseRecord]) -> dict[str, list[dict[str, Any]]]:
    """The fits and the ratios. The settings of each are those that its cases share."""

    def identity(record: CaseRecord, axis: str) -> dict[str, Any]:
        settings = {name: value for name, value in record.case.settings.items() if name != axis}
        return case_identity(record) | {"settings": settings}

    found: dict[str, list[dict[str, Any]]] = {"fits": [], "ratios": []}
    for section in _sections(records):
        found["fits"] += [
            identity(section[one.row], one.fit.against)
            | dataclasses.asdict(one.fit)
            | {name: getattr(one.line, name, None) for name in ("a", "b", "share")}
            | {
                "error": one.error,
                "points": [[point.x, point.y.mean] for point in one.points],
                "published": [dataclasses.asdict(fit) for fit in one.published],
            }
            for one in fits(section)
        ]
        found["ratios"] += [
            identity(section[one.row], one.comparison.axis)
            | dataclasses.asdict(one.comparison)
            | {name: _finite(getattr(one.ratio, name, None)) for name in ("value", "low", "high")}
            for one in comparisons(section)
        ]
    return found


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None


def case_document(record: CaseRecord) -> dict[str, Any]:
    def summary(values: Sequence[float]) -> dict[str, Any] | None:
        found = summarise(values)
        return dataclasses.asdict(found) if found else None

    return case_identity(record) | {
        "phases": {
            phase: {metric: summary(run_values(record, metric, phase)) for metric in METRICS}
            for phase in PHASES
        },
        "figures": {name: summary(figure_values(record, name)) for name in figure_names([record])},
        "published": [dataclasses.asdict(figure) for figure in record.case.published],
        "failures": [
            {"repeat": run.repeat, "error": run.outcome.error, "output": run.outcome.output}
            for run in _failed(record)
        ],
    }
