from sqlalchemy import Boolean, Column, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata, owner_column

setup_links = Table(
    "setup_links",
    metadata,
    id_column(),
    owner_column("domain_id", "domains"),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("created_by", Text, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("expires_at", Timestamp, nullable=False),
    Column("last_used_at", Timestamp),
    Column("branded", Boolean, nullable=False, server_default="0"),
    Column("return_to", Text),
)
