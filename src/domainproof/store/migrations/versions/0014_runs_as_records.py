"""Keep each run's own text of its findings, let findings outlive their domain, and note skipped starts."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("scopes", sa.Column("skipped_at", sa.BigInteger(), nullable=True))
    op.add_column("scopes", sa.Column("skip_reason", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("logins", sa.LargeBinary(), nullable=True))
    op.add_column("runs", sa.Column("findings_lost", sa.Integer(), nullable=False, server_default="0"))
    _note_lost_findings()

    # SQLite drops a key by rebuilding the table, which would take the rows that refer to it along.
    op.execute("CREATE TABLE old_run_findings AS SELECT run_id, finding_id FROM run_findings")
    op.drop_table("run_findings")
    with op.batch_alter_table("findings") as findings:
        findings.drop_constraint("fk_findings_domain_id", type_="foreignkey")
        findings.drop_constraint("uq_findings_domain_id_fingerprint", type_="unique")
        findings.create_unique_constraint(
            "uq_findings_org_id_host_fingerprint", ["org_id", "host", "fingerprint"]
        )
    op.drop_index("ix_findings_org_id", "findings")
    for columns in (["org_id", "status", "severity", "id"], ["org_id", "host", "status", "severity", "id"]):
        op.create_index(f"ix_findings_{'_'.join(columns)}", "findings", columns)
    _create_run_findings()
    # Only the latest run's text was kept. Earlier runs get that one, and say so.
    op.execute(
        "INSERT INTO run_findings (run_id, finding_id, title, description, description_overwritten) "
        "SELECT link.run_id, link.finding_id, title, description, link.run_id <> findings.run_id "
        "FROM old_run_findings AS link JOIN findings ON findings.id = link.finding_id"
    )
    op.drop_table("old_run_findings")


def _create_run_findings() -> None:
    op.create_table(
        "run_findings",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("description_overwritten", sa.Boolean(), nullable=False, server_default="0"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_run_findings_run_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["finding_id"], ["findings.id"], name="fk_run_findings_finding_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "finding_id", name="pk_run_findings"),
    )
    op.create_index("ix_run_findings_finding_id", "run_findings", ["finding_id"])


def _note_lost_findings() -> None:
    """A run that lost a domain, and lists fewer findings than it counted, may have lost the rest with it."""
    tx = op.get_bind()
    ended = sa.text(
        "SELECT id, severity_breakdown, "
        "(SELECT count(*) FROM run_findings WHERE run_id = runs.id) AS listed, "
        "(SELECT count(*) FROM run_domains WHERE run_id = runs.id) AS domains "
        "FROM runs WHERE ended_at IS NOT NULL"
    ).columns(severity_breakdown=sa.JSON)
    evidence = sa.text("SELECT evidence FROM runs WHERE id = :id").columns(evidence=sa.JSON)
    note = sa.text("UPDATE runs SET findings_lost = :lost WHERE id = :id")
    for run in tx.execute(ended).all():
        lost = sum(run.severity_breakdown.values()) - run.listed
        if lost and run.domains < len(tx.execute(evidence, {"id": run.id}).scalar_one()["proofs"]):
            tx.execute(note, {"id": run.id, "lost": lost})
