"""Store each domain's state, and the alerts that wait to be told."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_STATE = """CASE
    WHEN status = 'verified' AND missing_since IS NOT NULL THEN 'proof_missing'
    WHEN status = 'verified' AND failure_code IS NOT NULL THEN 'unconfirmed'
    WHEN status = 'verified' THEN 'verified'
    WHEN confirmed_at IS NOT NULL THEN 'lost'
    WHEN next_check_at IS NULL THEN 'paused'
    WHEN failure_code NOT IN ('txt_missing', 'file_missing', 'meta_missing', 'txt_propagating')
        THEN 'needs_attention'
    ELSE 'pending'
END"""


def upgrade() -> None:
    op.add_column("domains", sa.Column("state", sa.Text(), nullable=False, server_default="pending"))
    op.add_column("domains", sa.Column("outage_since", sa.BigInteger(), nullable=True))
    op.execute(f"UPDATE domains SET state = {_STATE} WHERE {_STATE} <> 'pending'")
    op.create_index(op.f("ix_domains_org_id_state_id"), "domains", ["org_id", "state", "id"])
    op.create_index(op.f("ix_domains_state_id"), "domains", ["state", "id"])

    op.create_table(
        "alerts",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("org_id", sa.Text(), _owner("alerts", "org_id", "organizations"), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("domain_id", sa.Text(), _owner("alerts", "domain_id", "domains")),
        sa.Column("message", sa.Text()),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
    )
    for column in ("org_id", "domain_id", "created_at"):
        op.create_index(op.f(f"ix_alerts_{column}"), "alerts", [column])
    op.create_table("alert_channels", sa.Column("id", sa.Text(), primary_key=True))
    op.create_table(
        "alert_messages",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column(
            "channel_id", sa.Text(), _owner("alert_messages", "channel_id", "alert_channels"), nullable=False
        ),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("lease_id", sa.Text()),
        sa.Column("leased_until", sa.BigInteger()),
    )
    op.create_index(op.f("ix_alert_messages_due_at"), "alert_messages", ["due_at"])
    op.create_index(op.f("ix_alert_messages_channel_id_due_at"), "alert_messages", ["channel_id", "due_at"])


def _owner(table: str, column: str, parent: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{parent}.id", name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
