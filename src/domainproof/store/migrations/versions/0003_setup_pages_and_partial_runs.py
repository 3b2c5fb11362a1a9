"""Give setup links a brand and a way back, and let a schedule leave out what is not verified."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("setup_links", sa.Column("branded", sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("setup_links", sa.Column("return_to", sa.Text(), nullable=True))
    op.add_column(
        "scopes", sa.Column("schedule_only_verified", sa.Boolean(), nullable=False, server_default="0")
    )
