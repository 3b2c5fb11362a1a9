"""A scope and its parts, as replies."""

from typing import Literal

from pydantic import BaseModel, Field

from domainproof.api.listing import Paged
from domainproof.api.models import Timestamp
from domainproof.proofs.results import Code, Method
from domainproof.scopes.model import ScanType, ScopeStatus
from domainproof.scopes.surfaces import Classification, Source


class Target(BaseModel):
    """A domain target shows the state of its domain. An API specification authorizes no host."""

    id: str
    target_type: Literal["domain", "api_spec"]
    value: str = Field(description="The host, or the file's name.")
    domain_id: str | None
    verification_status: Literal["pending", "verified", "not_applicable"]
    verification_method: Method | None
    verification_failure_code: Code | None
    verification_failure_reason: str | None
    verification_txt_host: str | None
    verification_txt_value: str | None
    verification_file_path: str | None
    verification_file_content: str | None
    verification_meta_tag: str | None
    created_at: Timestamp


class ScopeFile(BaseModel):
    id: str
    filename: str
    size: int = Field(description="In bytes.")
    sha256: str
    kind: Literal["document", "api_spec"]
    created_at: Timestamp


class Surface(BaseModel):
    id: str
    scope_id: str
    host: str
    source: Source
    classification: Classification = Field(description="`attackable` counts only for a verified domain.")
    found_on: str | None = Field(description="The target that led to it; null if a person added it.")
    created_at: Timestamp


class Constraints(BaseModel):
    excluded_paths: list[str]
    rate_limit_rps: float | None
    testing_window_start: str | None
    testing_window_end: str | None
    testing_window_timezone: str | None


class Schedule(BaseModel):
    enabled: bool
    cron: str | None
    timezone: str
    next_run_at: Timestamp | None


class Obstacle(BaseModel):
    code: str
    message: str


class ScopeSummary(BaseModel):
    id: str
    name: str | None
    status: ScopeStatus = Field(description="`draft` until its first run.")
    scan_type: ScanType
    target_count: int
    all_targets_verified: bool = Field(description="Of domain targets; false if there is none.")
    created_at: Timestamp


class Scope(Constraints, ScopeSummary):
    org_id: str
    scope_enabled: bool = Field(description="Whether the attack surface is monitored. No run depends on it.")
    context_text: str
    repository_id: str | None
    notify_email_on_completion: bool
    notify_email_cc: list[str]
    excluded_sources: list[Source] = Field(description="Hosts discovered from these start out of scope.")
    constraints: Constraints = Field(description="The five constraint fields again, as in a manifest.")
    schedule: Schedule
    obstacle: Obstacle | None = Field(description="What would refuse a run now, before any proof is checked.")
    targets: list[Target]
    documents: list[ScopeFile]
    surfaces: list[Surface]


class ScopeList(Paged):
    scopes: list[ScopeSummary]
