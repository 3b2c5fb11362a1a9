from sqlalchemy import JSON, Column, ForeignKey, Index, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata

# Only the organization is a key: an entry outlives its actor and its subject.
audit_entries = Table(
    "audit_entries",
    metadata,
    id_column(),
    Column("org_id", Text, ForeignKey("organizations.id", ondelete="CASCADE")),  # NULL: the operator's
    Column("at", Timestamp, nullable=False),
    Column("actor_id", Text, nullable=False),
    Column("actor", JSON, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("subject_name", Text),
    Column("parent", Text),
    Column("before", JSON),
    Column("after", JSON),
    Index(None, "org_id", "id"),
    *(
        Index(None, name, "org_id", "id")
        for name in ("actor_id", "action", "subject", "subject_name", "parent")
    ),
)
