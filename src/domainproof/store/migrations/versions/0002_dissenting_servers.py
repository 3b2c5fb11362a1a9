"""Remember the name servers that last lacked a domain's proof."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("domains", sa.Column("dissenting_servers", sa.Text(), nullable=True))
