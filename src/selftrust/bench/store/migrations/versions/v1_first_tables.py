"""Campaigns, their cases, the runs of those and each party's sample."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_MOMENT = sa.DateTime(timezone=True)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _costs(phase: str) -> list[sa.Column[Any]]:
    return [
        *_required(sa.Double, f"{phase}_wall_seconds"),
        sa.Column(f"{phase}_cpu_seconds", sa.Double),
        *_required(sa.BigInteger, f"{phase}_rounds", f"{phase}_bytes_sent", f"{phase}_triples"),
        sa.Column(f"{phase}_peak_memory", sa.BigInteger),
    ]


def upgrade() -> None:
    op.create_table(
        "selftrust_bench_campaigns",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Text, "name", "note", "fingerprint", "coordinator"),
        *_required(_MOMENT, "started"),
        sa.Column("finished", _MOMENT),
        *_required(sa.BigInteger, "planned_runs"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "selftrust_bench_cases",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Integer, "campaign_id"),
        *_required(sa.Text, "digest", "benchmark", "title", "note"),
        *_required(sa.Integer, "parties"),
        *_required(sa.Text, "revision", "revision_commit"),
        sa.Column("revision_committed", _MOMENT),
        *_required(sa.Text, "options", "params", "published"),
        sa.ForeignKeyConstraint(["campaign_id"], ["selftrust_bench_campaigns.id"]),
        sa.UniqueConstraint("campaign_id", "digest", name="selftrust_bench_cases_once"),
    )
    op.create_table(
        "selftrust_bench_runs",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Integer, "case_id", "repeat"),
        *_required(_MOMENT, "started"),
        *_required(sa.Text, "hosts"),
        sa.Column("error", sa.Text),
        *_required(sa.Text, "output"),
        sa.ForeignKeyConstraint(["case_id"], ["selftrust_bench_cases.id"]),
    )
    op.create_index("selftrust_bench_runs_case", "selftrust_bench_runs", ["case_id"])
    op.create_index(
        "selftrust_bench_runs_once",
        "selftrust_bench_runs",
        ["case_id", "repeat"],
        unique=True,
        sqlite_where=sa.text("repeat > 0"),
        postgresql_where=sa.text("repeat > 0"),
    )
    phases = ("timed", "online", "preprocessing", "setup", "untimed")
    op.create_table(
        "selftrust_bench_samples",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("selftrust_bench_runs.id"), primary_key=True),
        sa.Column("party", sa.Integer, primary_key=True),
        *_required(sa.Text, "host", "processor", "kernel_path", "python", "version"),
        *_required(sa.BigInteger, "operations"),
        *_required(sa.Text, "figures"),
        *(column for phase in phases for column in _costs(phase)),
    )
