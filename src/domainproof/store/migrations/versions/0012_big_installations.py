"""Index the filters of lists, let a webhook endpoint be paused, and drop a table that nothing reads."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_INDEXES = [
    ("domains", ["org_id", "state", "updated_at", "id"]),
    ("domains", ["state", "updated_at", "id"]),
    ("domains", ["host", "verified_at"]),
    ("runs", ["org_id", "status", "id"]),
    ("runs", ["org_id", "scope_id", "id"]),
    ("runs", ["org_id", "scope_id", "status", "id"]),
    ("runs", ["ended_at"]),
    ("findings", ["domain_id", "status", "id"]),
    ("scopes", ["org_id", "id"]),
    ("webhook_endpoints", ["paused_until"]),
]


def upgrade() -> None:
    op.add_column("webhook_endpoints", sa.Column("paused_until", sa.BigInteger(), nullable=True))
    op.drop_index("ix_domains_host_verified_at", "domains")  # it held verified domains alone
    op.drop_index("ix_runs_scope_id_id", "runs")
    for table, columns in _INDEXES:
        op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)
    op.drop_table("webhook_manual_sends")  # the marks of a ten-minute rate limit, which `attempts` now keeps
