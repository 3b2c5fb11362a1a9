"""Keep what became of an invitation's mail."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    for name in ("mail_id", "mail_status", "mail_refusal"):
        op.add_column("invites", sa.Column(name, sa.Text(), nullable=True))
