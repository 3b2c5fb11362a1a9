"""Runs and findings, as replies."""

from typing import Literal

from pydantic import BaseModel, Field

from domainproof.api.listing import Paged
from domainproof.api.models import Json, Timestamp
from domainproof.api.routes.scope_models import Constraints, ScopeFile
from domainproof.proofs.results import Method, Scheme
from domainproof.runs.findings import FindingStatus
from domainproof.runs.model import RunStatus, Severity
from domainproof.scopes.model import ScanType


class ManifestRepository(BaseModel):
    id: str
    full_name: str
    url: str
    default_branch: str


class Manifest(BaseModel):
    """What a run may do. It never changes."""

    run_id: str
    scope_id: str
    org_id: str
    scan_type: ScanType
    stop_by: Timestamp = Field(description="When the window closes or the run expires, whichever is first.")
    attackable: list[str] = Field(
        description="The only hosts that may be tested. Subdomains are not included."
    )
    accessible: list[str] = Field(description="Hosts that may be loaded as a browser would, but not tested.")
    out_of_scope: list[str] = Field(description="Hosts that must not be contacted.")
    constraints: Constraints
    context_text: str
    repository: ManifestRepository | None = Field(description="For a whitebox run.")
    api_specs: list[ScopeFile]
    documents: list[ScopeFile]


class RunProof(BaseModel):
    host: str
    domain_id: str
    target_id: str | None = Field(description="Null for a host from the attack surface.")
    method: Method
    scheme: Scheme | None
    verified_at: Timestamp
    confirmed_at: Timestamp = Field(description="When the proof was last seen.")
    seen: Json | None = Field(description="What each server answered, as in the domain's history.")


class LeftOut(BaseModel):
    host: str
    reason: Literal["not_verified", "proof_unconfirmed"]


class RunEvidence(BaseModel):
    proofs: list[RunProof]
    left_out: list[LeftOut] = Field(description="Hosts classified as attackable that had no fresh proof.")


class SeverityBreakdown(BaseModel):
    critical: int
    high: int
    medium: int
    low: int
    info: int


class RunSummary(BaseModel):
    id: str
    org_id: str
    scope_id: str
    status: RunStatus
    must_stop: bool = Field(description="True in every status but `running`, and never false again.")
    stop_code: str | None
    stop_reason: str | None
    started_by: str = Field(description="A token's or a member's id, `operator` or `schedule`.")
    started_at: Timestamp
    expires_at: Timestamp
    window_closes_at: Timestamp | None
    ended_at: Timestamp | None
    finding_count: int
    severity_breakdown: SeverityBreakdown


class Run(RunSummary):
    manifest: Manifest
    evidence: RunEvidence


class Finding(BaseModel):
    id: str
    org_id: str
    domain_id: str
    host: str
    title: str
    severity: Severity
    location: str | None
    description: str | None
    status: FindingStatus
    run_id: str = Field(description="The latest run that reported it.")
    run_count: int = Field(description="How many runs have reported it.")
    created_at: Timestamp
    last_seen_at: Timestamp


class RunList(Paged):
    runs: list[RunSummary]


class DomainTests(Paged):
    tests: list[RunSummary]


class FindingList(Paged):
    findings: list[Finding]


class DomainIssues(Paged):
    issues: list[Finding]
