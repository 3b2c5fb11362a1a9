"""Remember what a poll has learnt about a site."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("domains", sa.Column("site_memory", sa.Text(), nullable=True))
