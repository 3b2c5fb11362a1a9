from sqlalchemy import JSON, Column, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata, owner_column

events = Table(
    "events",
    metadata,
    id_column(),
    owner_column("org_id", "organizations"),
    Column("type", Text, nullable=False),
    Column("data", JSON, nullable=False),
    Column("created_at", Timestamp, nullable=False, index=True),
)
