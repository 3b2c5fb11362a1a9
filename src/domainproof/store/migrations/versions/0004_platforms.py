"""A domain's metadata, an event's position in the feed, and organizations that are being erased."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("domains", sa.Column("metadata", sa.JSON(), nullable=True))
    op.add_column("organizations", sa.Column("erasing_since", sa.BigInteger(), nullable=True))
    op.add_column("events", sa.Column("position", sa.BigInteger(), nullable=True))
    op.create_index("ix_events_position_id", "events", ["position", "id"])
    op.create_index("ix_events_org_id_position", "events", ["org_id", "position"])
    op.drop_index("ix_events_org_id", "events")
