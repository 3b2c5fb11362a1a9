"""Wix, through v1 of its Domain DNS API."""

import re
from datetime import timedelta
from typing import Any

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import (
    CredentialsRejectedError,
    ProviderError,
    RefusedError,
    ZoneNotFoundError,
)
from domainproof_providers.fields import Field
from domainproof_providers.names import canonical
from domainproof_providers.recordsets import RecordSet, UnguardedSetAdapter
from domainproof_providers.replies import Json
from domainproof_providers.writes import beside_cname

USUAL_TTL = 3600  # Wix's own choice; it does not say how low one may go
ERRORS = {
    "USER_ID_NOT_FOUND": CredentialsRejectedError,
    "TARGET_ACCOUNT_NOT_FOUND": CredentialsRejectedError,
    "DOMAINS_PERMISSION_DENIED": ZoneNotFoundError,
    "DNS_ZONE_NOT_FOUND": ZoneNotFoundError,
}
# Wix shows values bare, and does not say what becomes of any other when it is sent back.
_ONE_PLAIN_STRING = re.compile(r'[^"\\]{1,255}')


class WixApi(Api):
    async def authorization(self) -> dict[str, str]:
        given = self.access.credentials
        return {"Authorization": given.secrets["api_key"], "wix-account-id": given.options["account_id"]}

    def explain(self, body: Json) -> str:
        return body["details"]["applicationError"]["description"].text("") or super().explain(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        code = body["details"]["applicationError"]["code"].text("")
        return ERRORS.get(code) or super().classify(status, body)


class Wix(UnguardedSetAdapter):
    """One request deletes a set as it was read and adds it anew. Wix passes that on to Google Cloud DNS."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = WixApi(provider, access)

    async def _label(self) -> str:
        await self.api.get("connected-domains", params={"paging.limit": 1})
        return f"account {self.options['account_id']}"

    async def _zones_named(self, name: str) -> list[Zone]:
        try:
            servers = await self._stored(Zone(name, name), name, "NS")
        except ZoneNotFoundError:
            return []
        return [Zone(name, name, servers["values"].texts())]

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        if not (stored := await self._stored(zone, name, "TXT")):
            return RecordSet(ttl=USUAL_TTL)
        return RecordSet(tuple(value.text() for value in stored["values"]), stored["ttl"].number())

    def _entry_for(self, value: str) -> str:
        return value

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        if not old.entries and await self._stored(zone, name, "CNAME"):
            raise beside_cname(name)
        if not all(map(_ONE_PLAIN_STRING.fullmatch, entries)):
            raise RefusedError(
                f"Wix might alter another TXT record at {name}, one that is long or holds quotes or "
                "backslashes. Make the change by hand."
            )
        change = {
            part: [{"type": "TXT", "hostName": name, "ttl": old.ttl, "values": values}]
            for part, values in {"deletions": old.entries, "additions": entries}.items()
            if values
        }
        await self.api.call("PATCH", "dns-zones", zone.id, json=change)

    async def _stored(self, zone: Zone, name: str, kind: str) -> Json:
        for found in (await self.api.get("dns-zones", zone.id))["dnsZone"]["records"]:
            if found["type"].text() == kind and canonical(found["hostName"].text()) == name:
                return found
        return Json(None, self.provider.name)


PROVIDER = Provider(
    id="wix",
    name="Wix",
    adapter=Wix,
    api_url="https://www.wixapis.com/domains/v1",
    fields=(
        Field("api_key", "API key", secret=True),
        Field("account_id", "Account id", "It is shown on the page of API keys."),
    ),
    credential_help=(
        "At https://manage.wix.com/account/api-keys generate a key with the account permission Manage "
        "Domains. The domain must use Wix's name servers: one connected by pointing has no zone there. "
        "Wix changes a set of TXT records only by deleting it and adding it anew, in one request, and does "
        "not promise that both happen. If the record's name holds other values, such as another "
        "organization's proof, keep a copy of them or add ours by hand."
    ),
    pace=timedelta(seconds=2),  # 200 requests a minute, and a publication takes five
)
