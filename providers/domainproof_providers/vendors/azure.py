"""Azure DNS, through Azure Resource Manager, as a service principal."""

from typing import Any

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import ProviderError, TemporaryError, ZoneNotFoundError
from domainproof_providers.exchange import ExchangingApi
from domainproof_providers.fields import Field, matching
from domainproof_providers.names import canonical, relative
from domainproof_providers.recordsets import RecordSet, RecordSetAdapter
from domainproof_providers.replies import Json

TOKEN_URL = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
_VERSION = {"api-version": "2018-05-01"}
# A 404 with one of these is about the zone, and must not read as an absent record set.
_ZONE_IS_MISSING = ("ParentResourceNotFound", "ResourceGroupNotFound", "SubscriptionNotFound")
_guid = matching(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a GUID")


class AzureApi(ExchangingApi):
    def __init__(self, provider: Provider, access: Access) -> None:
        tenant = access.credentials.options["tenant_id"]
        super().__init__(provider, access, (access.token_url or TOKEN_URL).replace("{tenant}", tenant))

    async def grant(self) -> dict[str, str]:
        return {
            "grant_type": "client_credentials",
            "client_id": self.access.credentials.options["client_id"],
            "client_secret": self.access.credentials.secrets["client_secret"],
            "scope": f"{self.url}/.default",
        }

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        if status == 409 and "another operation" in self.explain(body).lower():
            return TemporaryError
        if status == 404 and body["error"]["code"].raw in _ZONE_IS_MISSING:
            return ZoneNotFoundError
        return super().classify(status, body)


class AzureDns(RecordSetAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = AzureApi(provider, access)
        group = ("resourceGroups", self.options["resource_group"]) if "resource_group" in self.options else ()
        scope = ("subscriptions", self.options["subscription_id"], *group)
        self.zones = (*scope, "providers", "Microsoft.Network", "dnszones")

    async def _label(self) -> str:
        await self.api.get(*self.zones, params={**_VERSION, "$top": 1})
        return f"subscription {self.options['subscription_id']}"

    async def _zones_named(self, name: str) -> list[Zone]:
        zones = await self.api.listing(
            *self.zones, params=_VERSION, items="value", following=lambda page: page.body["nextLink"].text("")
        )
        return [
            Zone(name, zone["id"].text(), zone["properties"]["nameServers"].texts())
            for zone in zones
            if canonical(zone["name"].text()) == name and zone["properties"]["zoneType"].raw != "Private"
        ]

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        found = await self.api.find(*_path(zone, name), params=_VERSION)
        if found is None:
            return RecordSet()
        properties = found["properties"]
        entries = tuple([chunk.text() for chunk in record["value"]] for record in properties["TXTRecords"])
        return RecordSet(entries, properties["TTL"].number(), found)

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        guard = {"If-Match": old.stored["etag"].header()} if old.stored else {"If-None-Match": "*"}
        if not entries:
            await self.api.call("DELETE", *_path(zone, name), params=_VERSION, headers=guard)
            return
        properties = {"TTL": old.ttl, "TXTRecords": [{"value": chunks} for chunks in entries]}
        if old.stored and (metadata := old.stored["properties"]["metadata"]):
            properties["metadata"] = metadata.raw
        await self.api.call(
            "PUT", *_path(zone, name), params=_VERSION, headers=guard, json={"properties": properties}
        )

    def _entry_for(self, value: str) -> list[str]:
        return [value]

    def _value_of(self, entry: list[str]) -> str:
        return "".join(entry)


def _path(zone: Zone, name: str) -> tuple[str, ...]:
    return *zone.id.strip("/").split("/"), "TXT", relative(name, zone.name, apex="@")


PROVIDER = Provider(
    id="azure",
    name="Azure DNS",
    adapter=AzureDns,
    api_url="https://management.azure.com",
    fields=(
        Field(
            "tenant_id",
            "Directory (tenant) id",
            parse=matching(r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}", "a GUID or the tenant's domain name"),
        ),
        Field("client_id", "Application (client) id", parse=_guid),
        Field("client_secret", "Client secret", "The secret's value, not its id.", secret=True),
        Field("subscription_id", "Subscription id", parse=_guid),
        Field(
            "resource_group",
            "Resource group",
            "Looks for zones in this group only. Give it when the role is assigned on the group.",
            optional=True,
            parse=matching(r"[^\x00-\x20/\\?#%]{1,90}(?<!\.)", "the name of a resource group"),
        ),
    ),
    credential_help=(
        "Register an application in Microsoft Entra ID and create a client secret. On the zones' resource "
        "group, give it the role DNS Zone Contributor, or a custom role with Microsoft.Network/dnsZones/read "
        "and Microsoft.Network/dnsZones/TXT/*."
    ),
)
