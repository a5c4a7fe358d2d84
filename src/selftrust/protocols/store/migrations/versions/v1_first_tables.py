"""The label, the lots and their pieces."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "label",
        sa.Column("owner", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("roster", "names", "settings")),
    )
    op.create_table(
        "lots",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("kind", sa.Integer, nullable=False),
        sa.Column("members", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
    )
    op.create_table(
        "pieces",
        sa.Column("lot", sa.LargeBinary, sa.ForeignKey("lots.id"), primary_key=True),
        sa.Column("start", sa.Integer, primary_key=True),
        sa.Column("stop", sa.Integer, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
