"""What one of the doctor's checks found."""

from typing import Literal, NamedTuple

from domainproof.errors import DomainproofError


class Diagnosis(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str | None = None
    error: DomainproofError | None = None  # of a failure; its class says whose fault it is


def ok(detail: str) -> Diagnosis:
    return Diagnosis("ok", detail)


def warning(detail: str, remedy: str) -> Diagnosis:
    return Diagnosis("warning", detail, remedy)


def failed(error: DomainproofError, remedy: str) -> Diagnosis:
    return Diagnosis("failed", error.message, remedy, error)


def skipped(reason: str) -> Diagnosis:
    return Diagnosis("skipped", reason)
