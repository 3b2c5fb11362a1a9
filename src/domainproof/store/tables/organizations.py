from sqlalchemy import JSON, Column, Integer, LargeBinary, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata, owner_column

organizations = Table(
    "organizations",
    metadata,
    id_column(),
    Column("name", Text, nullable=False, unique=True),
    Column("plan", Text, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    # Kept beside the rows, because counting a million of them for each addition is too slow.
    Column("domain_count", Integer, nullable=False, server_default="0"),
    Column("display_name", Text),
    Column("description", Text),
    Column("website", Text),
    Column("contact_email", Text),
    Column("onboarding_completed_at", Timestamp),
    Column("pr_review_defaults", JSON),
    Column("erasing_since", Timestamp),
)

logos = Table(
    "logos",
    metadata,
    id_column(),
    owner_column("org_id", "organizations"),
    Column("media_type", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
