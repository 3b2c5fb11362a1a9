"""A scope and its parts, as replies."""

from typing import Literal

from pydantic import BaseModel, Field

from domainproof.api.listing import Paged
from domainproof.api.models import Timestamp, fields_of, schema_name
from domainproof.proofs.results import Code, Method
from domainproof.scopes.attachments import Attachment
from domainproof.scopes.registry import ScopeSummary
from domainproof.scopes.surfaces import Source, Surface


@schema_name("Target")
class TargetReply(BaseModel):
    """A domain target shows the state of its domain. An API specification authorizes no host."""

    id: str
    target_type: Literal["domain", "api_spec"]
    value: str = Field(description="The host, or the file's name.")
    domain_id: str | None
    verification_status: Literal["pending", "verified", "not_applicable"]
    verification_method: Method | Literal["parent"] | None
    covered_by: str | None = Field(description="The id of the wildcard that covers the host.")
    alias_of: str | None = Field(
        description="Where a covered host's CNAME leads, if to another registrable domain."
    )
    verification_failure_code: Code | None
    verification_failure_reason: str | None
    verification_txt_host: str | None
    verification_txt_value: str | None
    verification_file_path: str | None
    verification_file_content: str | None
    verification_meta_tag: str | None
    created_at: Timestamp


@fields_of(Attachment, name="ScopeFile")
class AttachmentReply(BaseModel):
    pass


@fields_of(Surface)
class SurfaceReply(BaseModel):
    pass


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
    only_verified: bool


class Obstacle(BaseModel):
    code: str
    message: str


@fields_of(ScopeSummary)
class ScopeSummaryReply(BaseModel):
    pass


class Scope(Constraints, ScopeSummaryReply):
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
    targets: list[TargetReply]
    documents: list[AttachmentReply]
    surfaces: list[SurfaceReply]


class ScopeList(Paged):
    scopes: list[ScopeSummaryReply]
