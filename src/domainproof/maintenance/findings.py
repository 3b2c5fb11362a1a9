"""What one of the doctor's checks found."""

from typing import Literal, NamedTuple

from domainproof.errors import DomainproofError


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str | None = None
    error: DomainproofError | None = None  # of a failure; its class says whose fault it is


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def warning(detail: str, remedy: str) -> Finding:
    return Finding("warning", detail, remedy)


def failed(error: DomainproofError, remedy: str) -> Finding:
    return Finding("failed", error.message, remedy, error)


def skipped(reason: str) -> Finding:
    return Finding("skipped", reason)
