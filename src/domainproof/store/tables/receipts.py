from sqlalchemy import JSON, Column, PrimaryKeyConstraint, Table, Text

from domainproof.store.tables.columns import Timestamp, id_column, metadata, owner_column, sealed_column

signing_keys = Table(
    "signing_keys",
    metadata,
    id_column(),  # the `kid`
    Column("public_key", JSON, nullable=False),
    sealed_column("private_key", nullable=True, keeps_row=True),  # erased when the key is retired
    Column("created_at", Timestamp, nullable=False),
)

# What a run's receipt says of each proof beyond the gate's evidence: the record and its DNSSEC chain.
run_attestations = Table(
    "run_attestations",
    metadata,
    owner_column("run_id", "runs", index=False),
    Column("domain_id", Text, nullable=False),  # no key: it outlives the domain
    Column("attestation", JSON, nullable=False),
    PrimaryKeyConstraint("run_id", "domain_id"),
)
