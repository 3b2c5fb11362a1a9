"""APIs whose long-lived credential is first traded for a short-lived access token."""

from abc import ABC, abstractmethod
from time import monotonic

from domainproof_providers.adapter import Access, ProviderInfo
from domainproof_providers.api import Api
from domainproof_providers.errors import CredentialsRejectedError, ProviderError, TemporaryError
from domainproof_providers.replies import Json

_MARGIN_SECONDS = 120
_LONGEST_LIFE_SECONDS = 3600


class TokenEndpoint(Api):
    """Reads errors as RFC 6749 section 5.2 writes them."""

    async def authorization(self) -> dict[str, str]:
        return {}

    def explain(self, body: Json) -> str:
        return body["error_description"].text("") or super().explain(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        # Google answers invalid_grant when our clock is wrong, which says nothing about the key.
        if body["error"].raw == "temporarily_unavailable" or "iat and exp" in self.explain(body):
            return TemporaryError
        if status == 400 and body["error"]:
            return CredentialsRejectedError
        return super().classify(status, body)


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
