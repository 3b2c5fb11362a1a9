from sqlalchemy import Boolean, Column, Table, Text, UniqueConstraint

from domainproof.store.tables.columns import Timestamp, id_column, metadata, owner_column

repositories = Table(
    "repositories",
    metadata,
    id_column(),
    owner_column("org_id", "organizations", index=False),
    Column("github_id", Text, nullable=False),  # stays the same when a repository is renamed
    Column("full_name", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("default_branch", Text, nullable=False),
    Column("is_private", Boolean, nullable=False),
    Column("connected_by", Text, nullable=False),
    Column("connected_at", Timestamp, nullable=False),
    UniqueConstraint("org_id", "github_id"),
)
