from sqlalchemy import Column, Table, Text

from domainproof.store.tables.columns import metadata

installation = Table(
    "installation",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
