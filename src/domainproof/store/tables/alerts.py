from sqlalchemy import Column, ForeignKey, Index, Integer, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, lease_columns, metadata, owner_column

# What nobody has been told yet. A row is about a domain, or else carries its own message.
alerts = Table(
    "alerts",
    metadata,
    id_column(),
    owner_column("org_id", "organizations"),
    Column("cause", Text, nullable=False),
    Column("domain_id", Text, ForeignKey("domains.id", ondelete="CASCADE"), index=True),
    Column("message", Text),
    Column("created_at", Timestamp, nullable=False, index=True),
)

# An id such as `urls[0]` names an entry of the [alerts] settings, so no secret is stored.
alert_channels = Table("alert_channels", metadata, id_column())

# Messages on their way to the operator.
alert_messages = Table(
    "alert_messages",
    metadata,
    id_column(),
    owner_column("channel_id", "alert_channels", index=False),
    Column("subject", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("due_at", Timestamp, nullable=False, index=True),
    *lease_columns(),
    Index(None, "channel_id", "due_at"),
)
