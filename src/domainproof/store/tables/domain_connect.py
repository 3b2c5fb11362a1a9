from sqlalchemy import Column, Integer, Table, Text

from domainproof.store.tables.columns import id_column, metadata, sealed_column

# At most one row: the operator's, for every organization.
domain_connect = Table(
    "domain_connect",
    metadata,
    id_column(),
    Column("provider_id", Text, nullable=False),
    Column("provider_name", Text, nullable=False),
    Column("key_domain", Text, nullable=False),
    Column("logo_url", Text),
    Column("brand", Text, nullable=False),
    Column("redirect_domain", Text, nullable=False),
    Column("version", Integer, nullable=False),
    sealed_column("signing_key"),
)
