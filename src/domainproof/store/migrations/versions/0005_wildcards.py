"""The wildcard that covers a host, and the work of passing a wildcard's changes on to its hosts."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("domains", sa.Column("covered_by", sa.Text(), nullable=True))
    op.add_column("domains", sa.Column("alias_of", sa.Text(), nullable=True))
    op.create_table(
        "cover_updates",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("base", sa.Text(), nullable=False),
        sa.Column("after_id", sa.Text(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("lease_id", sa.Text(), nullable=True),
        sa.Column("leased_until", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["org_id"], ["organizations.id"], name="fk_cover_updates_org_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_cover_updates"),
    )
    op.create_index("ix_cover_updates_due_at", "cover_updates", ["due_at"])
    op.create_index("ix_cover_updates_org_id_due_at", "cover_updates", ["org_id", "due_at"])
