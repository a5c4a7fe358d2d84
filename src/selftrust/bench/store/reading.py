"""Turns rows into records. SQLite keeps any value in any column, so each row is checked."""

import contextlib
import gc
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, TypedDict

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Table,
    func,
    inspect,
    select,
    true,
)

from selftrust.bench.model import (
    METRICS,
    PHASES,
    Case,
    Comparison,
    Cost,
    Fit,
    Outcome,
    Published,
    PublishedFit,
    Revision,
    Sample,
    are_measurements,
    can_be_fitted,
)
from selftrust.bench.records import CampaignRecord, CaseRecord, RunRecord
from selftrust.bench.store.backend import Backend
from selftrust.bench.store.schema import AnyText, Json, Moment, campaigns, cases, runs, samples
from selftrust.forms import fits

_FIRST_COST = list(samples.c.keys()).index(f"{PHASES[0]}_{METRICS[0]}")
_COSTS = [
    (phase, slice(_FIRST_COST + n * len(METRICS), _FIRST_COST + (n + 1) * len(METRICS)))
    for n, phase in enumerate(PHASES)
]
_TYPES: dict[type, type] = {AnyText: str, Moment: datetime, Double: float}


class Damaged(Exception):
    """The argument is the name of a table, a row of which no campaign has written so."""


class _Analyses(TypedDict, total=False):
    fits: list[Fit]
    ratios: list[Comparison]


def read_campaigns(connection: Connection, backend: Backend) -> list[CampaignRecord]:
    tally = select(cases.c.campaign_id, func.count(), func.count(runs.c.error))
    tally = tally.join_from(cases, runs).group_by(cases.c.campaign_id)
    counts = {number: (made - failed, failed) for number, made, failed in connection.execute(tally)}
    return [
        CampaignRecord(
            row.id,
            row.name,
            row.note,
            row.coordinator,
            row.started,
            row.finished,
            row.planned_runs,
            *counts.get(row.id, (0, 0)),
            running=row.finished is None and backend.is_locked(connection, row.id),
        )
        for row in list(_rows(connection, campaigns, select(campaigns).order_by(campaigns.c.id)))
    ]


def read_cases(
    connection: Connection, backend: Backend, campaign_ids: Collection[int] | None
) -> list[CaseRecord]:
    wanted = true() if campaign_ids is None else cases.c.campaign_id.in_(list(campaign_ids))
    owners = {campaign.id: campaign for campaign in read_campaigns(connection, backend)}
    with _collector_paused():
        made = _runs(connection, wanted)
    # Tables of version 1 are read as they are, so that reading needs no right to write.
    present = [column["name"] for column in inspect(connection).get_columns(cases.name)]
    query = select(*(column for column in cases.c if column.name in present))
    query = query.where(wanted).order_by(cases.c.campaign_id, cases.c.id)
    rows = list(_rows(connection, cases, query))
    _require(cases, all(row.campaign_id in owners for row in rows))
    return [CaseRecord(owners[row.campaign_id], _case(row), made[row.id]) for row in rows]


def _rows(connection: Connection, table: Table, query: Select[Any]) -> Iterator[Any]:
    """Each value has its column's type. What is inside JSON is left to the caller."""
    sound = set()
    try:
        for row in connection.execute(query).yield_per(1000):
            if (types := tuple(map(type, row))) not in sound:
                for column, value in zip(query.selected_columns, row, strict=True):
                    if value is None:
                        _require(table, table.c[column.name].nullable is True)
                    elif not isinstance(column.type, Json):
                        _require(table, type(value) is _TYPES.get(type(column.type), int))
                sound.add(types)
            yield row
    except (ValueError, TypeError, OverflowError, RecursionError):  # Of a time, or of JSON.
        raise Damaged(table.name) from None


def _require(table: Table, is_sound: bool) -> None:
    if not is_sound:
        raise Damaged(table.name)


def _case(row: Row[Any]) -> Case:
    revision = Revision(row.revision, row.revision_commit, row.revision_committed)
    analyses = getattr(row, "analyses", {})
    form = tuple[dict[str, Any], dict[str, Any], list[Published], _Analyses]
    _require(cases, fits([row.options, row.params, row.published, analyses], form))
    case = Case(
        row.benchmark,
        row.parties,
        revision,
        row.options,
        row.params,
        row.title,
        row.note,
        tuple(Published(**figure) for figure in row.published),
        tuple(map(_fit, analyses.get("fits", ()))),
        tuple(Comparison(**one) for one in analyses.get("ratios", ())),
    )
    for fit in case.fits:
        _require(cases, can_be_fitted(case.setting(fit.against), positive=fit.model == "amdahl"))
        _require(cases, not fit.per or can_be_fitted(case.setting(fit.per), positive=True))
    return case


def _fit(fields: dict[str, Any]) -> Fit:
    published = tuple(PublishedFit(**one) for one in fields.get("published", ()))
    return replace(Fit(**fields), published=published)


def _runs(connection: Connection, wanted: ColumnElement[bool]) -> dict[int, list[RunRecord]]:
    """By the case's id."""
    measured: dict[int, list[Sample]] = defaultdict(list)
    query = select(samples).select_from(samples.join(runs).join(cases)).where(wanted)
    query = query.order_by(samples.c.run_id, samples.c.party)
    for row in map(tuple, _rows(connection, samples, query)):
        run_id, party, host, processor, path, python, version, operations, figures = row[
            :_FIRST_COST
        ]
        _require(samples, are_measurements(operations, row[_FIRST_COST:]))
        _require(samples, figures == {} or fits(figures, dict[str, float]))
        costs = {phase: Cost(*row[columns]) for phase, columns in _COSTS}
        measured[run_id].append(
            Sample(party, host, processor, path, python, version, operations, costs, figures)
        )
    made = defaultdict(list)
    query = select(runs).join_from(runs, cases).where(wanted).order_by(runs.c.id)
    for run_id, case_id, repeat, started, hosts, error, output in _rows(connection, runs, query):
        _require(runs, type(hosts) is list and all(type(host) is str for host in hosts))
        outcome = Outcome(started, tuple(hosts), tuple(measured.get(run_id, ())), error, output)
        made[case_id].append(RunRecord(run_id, repeat, outcome))
    return made


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """None of these many objects is garbage, and looking for some would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
