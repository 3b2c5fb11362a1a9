"""Endpoints and deliveries, as the command line and the console show them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any, Literal, NamedTuple

from domainproof.clock import format_optional_time, format_time
from domainproof.records import as_json
from domainproof.revisions import revision_of

# A delivery has `failed` once no attempt is left, and is `dropped` when its endpoint is disabled first.
Status = Literal["pending", "succeeded", "failed", "dropped"]

_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@dataclass(frozen=True)
class Endpoint:
    id: str
    org_id: str | None  # None if it is the operator's, which gets every organization's events
    url: str = field(repr=False)
    host: str
    event_types: tuple[str, ...]  # empty for all
    enabled: bool
    created_at: datetime
    failing_since: datetime | None

    @property
    def revision(self) -> str:
        return revision_of(self.url, self.event_types)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "org_id": self.org_id,
            "all_orgs": self.org_id is None,
            "url": self.url,
            "events": list(self.event_types),
            "enabled": self.enabled,
            "created_at": format_time(self.created_at),
            "failing_since": format_optional_time(self.failing_since),
        }


@dataclass(frozen=True)
class EndpointWithSecret:
    """Returned only when the secret is made."""

    endpoint: Endpoint
    secret: str = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return self.endpoint.to_json() | {"secret": self.secret}


class Delivery(NamedTuple):
    """One event on its way to one endpoint. The response and the error are those of the latest attempt."""

    id: str
    endpoint_id: str
    event_id: str
    event_type: str
    body: str
    created_at: datetime
    status: Status = "pending"
    attempts: int = 0
    next_attempt_at: datetime | None = None
    last_attempt_at: datetime | None = None
    response_status: int | None = None
    response_time: timedelta | None = None
    response_body: str | None = None
    error: str | None = None

    @property
    def response_time_ms(self) -> int | None:
        return None if self.response_time is None else round(self.response_time.total_seconds() * 1000)

    @property
    def answer(self) -> str | None:
        """The status with its name, such as `308 Permanent Redirect`."""
        status = self.response_status
        return None if status is None else f"{status} {_PHRASES.get(status, '')}".rstrip()

    @property
    def was_redirected(self) -> bool:
        return self.response_status is not None and 300 <= self.response_status < 400

    def to_json(self) -> dict[str, Any]:
        fields = as_json(self)
        del fields["response_time"]
        return fields | {"response_time_ms": self.response_time_ms}
