"""Errors that a user can act on. Each becomes an exit status or an HTTP reply in one place."""

from datetime import timedelta
from typing import ClassVar


class DomainproofError(Exception):
    """Carries a stable `code` and a message that names the cause and holds no secret."""

    default_code: ClassVar[str] = "internal_error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.default_code


class InvalidInputError(DomainproofError, ValueError):
    default_code = "validation_error"


class TooLargeError(InvalidInputError):
    default_code = "too_large"


class SettingsError(DomainproofError):
    """The settings, the data folder or the key need the operator's attention."""

    default_code = "invalid_settings"


class NotFoundError(DomainproofError):
    """Also raised for what belongs to another organization, so that its existence stays private."""

    default_code = "not_found"


class GoneError(DomainproofError):
    default_code = "gone"


class ConflictError(DomainproofError):
    default_code = "conflict"


class UnauthenticatedError(DomainproofError):
    default_code = "unauthenticated"


class ForbiddenError(DomainproofError):
    default_code = "forbidden"


class UpstreamError(DomainproofError):
    """An outside service, such as a DNS provider, did not do what we asked."""

    default_code = "provider_refused"


class UnavailableError(DomainproofError):
    """The database is locked, full or out of reach. Nothing was changed, and a retry may work."""

    default_code = "unavailable"


class QueryTimeoutError(DomainproofError):
    """One read took too long. The database itself is in order."""

    default_code = "query_timeout"


class RateLimitedError(DomainproofError):
    default_code = "rate_limited"

    def __init__(self, message: str, *, retry_after: timedelta) -> None:
        super().__init__(message)
        self.retry_after = retry_after
