from sqlalchemy import Column, Integer, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata

organizations = Table(
    "organizations",
    metadata,
    id_column(),
    Column("name", Text, nullable=False, unique=True),
    Column("plan", Text, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    # Kept beside the rows, because counting a million of them for each addition is too slow.
    Column("domain_count", Integer, nullable=False, server_default="0"),
)
