"""Token endpoints, and APIs whose long-lived credential is first traded there for an access token."""

from abc import ABC, abstractmethod
from time import monotonic
from typing import Literal

from domainproof_providers.adapter import Access, ProviderInfo
from domainproof_providers.api import Api
from domainproof_providers.errors import (
    CredentialsRejectedError,
    ProviderError,
    RateLimitedError,
    RefusedError,
    TemporaryError,
)
from domainproof_providers.replies import Json

_MARGIN_SECONDS = 120
_LONGEST_LIFE_SECONDS = 3600

Fault = Literal["passing", "grant", "client"]
_FAULTS: dict[str, Fault] = {
    "temporarily_unavailable": "passing",
    "server_error": "passing",
    "slow_down": "passing",
    "internal_failure": "passing",  # Google
    "invalid_grant": "grant",
    "bad_verification_code": "grant",  # GitHub
    "bad_refresh_token": "grant",  # GitHub
    "invalid_client": "client",
    "unauthorized_client": "client",
    "disabled_client": "client",  # Google
    "deleted_client": "client",  # Google
    "incorrect_client_credentials": "client",  # GitHub
}


def explain_token_error(body: Json) -> str:
    """The words of an error as RFC 6749 section 5.2 writes it, or as Linode does, in a list."""
    parts = [body["error"], body["error"]["message"], body["error_description"], body["message"]]
    parts += [error[key] for error in body["errors"].each() for key in ("field", "reason")]
    return ": ".join(filter(None, (part.text("") for part in parts)))


def token_fault(body: Json) -> Fault | None:
    """What an error blames. An unknown code blames nothing, so that it never ends a connection."""
    code, description = body["error"].text(""), body["error_description"].text("")
    # Google may put a passing fault in the description, and answers invalid_grant when our clock is wrong.
    if _FAULTS.get(description) == "passing" or "iat and exp" in description:
        return "passing"
    # Linode lists reasons, whose wording it does not document. One counts only if it is itself a code.
    codes = [code] if code else [error["reason"].text("") for error in body["errors"].each()]
    return next(filter(None, map(_FAULTS.get, codes)), None)


class TokenEndpoint(Api):
    async def authorization(self) -> dict[str, str]:
        return {}

    def explain(self, body: Json) -> str:
        return explain_token_error(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        fault, by_status = token_fault(body), super().classify(status, body)
        if by_status in (TemporaryError, RateLimitedError):
            return by_status
        if fault:  # here the client, too, is the user's own credential
            return TemporaryError if fault == "passing" else CredentialsRejectedError
        return RefusedError if body["error"].text("") else by_status


class ExchangingApi(Api, ABC):
    """Keeps the access token in memory only, until shortly before it expires."""

    def __init__(self, provider: ProviderInfo, access: Access, token_url: str) -> None:
        super().__init__(provider, access)
        self._endpoint = TokenEndpoint(provider, access, token_url)
        self._token = ""
        self._renew_at = 0.0

    @abstractmethod
    async def grant(self) -> dict[str, str]:
        """The form to post to the token endpoint."""

    async def authorization(self) -> dict[str, str]:
        if not self._token or monotonic() >= self._renew_at:
            form = await self.grant()
            self._endpoint.secrets = [*self.secrets, form.get("assertion", "")]
            reply = await self._endpoint.call("POST", data=form)
            self._token = reply["access_token"].header()
            life = max(0, min(reply["expires_in"].number(0), _LONGEST_LIFE_SECONDS))
            self._renew_at = monotonic() + life - _MARGIN_SECONDS
        return {"Authorization": f"Bearer {self._token}"}
