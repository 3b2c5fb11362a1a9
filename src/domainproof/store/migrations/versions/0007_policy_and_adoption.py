"""Keep adopted records, and find a host's holder in any organization."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("domains", sa.Column("adopted_txt_host", sa.Text(), nullable=True))
    op.add_column("domains", sa.Column("adopted_txt_value", sa.Text(), nullable=True))
    held = sa.text("verified_at IS NOT NULL")
    op.create_index(
        "ix_domains_host_verified_at",
        "domains",
        ["host", "verified_at"],
        sqlite_where=held,
        postgresql_where=held,
    )
