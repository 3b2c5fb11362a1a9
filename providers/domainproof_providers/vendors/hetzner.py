"""Hetzner DNS, through v1 of the Cloud API."""

from datetime import timedelta

import httpx

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import ProviderError, TemporaryError
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, named_after, quoted, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json

LONGEST_WAIT = timedelta(minutes=1)


class HetznerApi(Api):
    def reports_failure(self, body: Json) -> bool:
        return body["action"]["status"].text("") == "error"

    def explain(self, body: Json) -> str:
        return super().explain(body["action"] or body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        is_busy = body["error"]["code"].raw in ("locked", "conflict")
        return TemporaryError if is_busy or self.reports_failure(body) else super().classify(status, body)

    def wait(self, headers: httpx.Headers) -> timedelta:
        # The header tells when the hour's whole allowance is back, but it returns by one request a second.
        return min(super().wait(headers), LONGEST_WAIT)


class Hetzner(RecordAdapter):
    """Adds and removes single values of a set. A value has no id, so its stored form serves as one."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = HetznerApi(provider, access)

    async def _label(self) -> str:
        return named_after(zone["name"].text() for zone in (await self.api.get("zones"))["zones"])

    async def _zones_named(self, name: str) -> list[Zone]:
        reply = await self.api.find("zones", name)
        if reply is None or canonical((zone := reply["zone"])["name"].text()) != name:
            return []
        copied = f"Hetzner only copies {name} from its primary." if zone["mode"].raw == "secondary" else None
        return [Zone(name, zone["id"].text(), zone["authoritative_nameservers"]["assigned"].texts(), copied)]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        # One name has fewer types than a page has room for.
        reply = await self.api.get(
            "zones", zone.id, "rrsets", params={"name": relative(name, zone.name, apex="@")}
        )
        return [
            Record(
                record["value"].text(),
                absolute(rrset["name"].text(), zone.name),
                record["value"].text(),
                rrset["type"].text(),
                rrset["ttl"].number_or_none(),
            )
            for rrset in reply["rrsets"]
            for record in rrset["records"]
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        ttl = await self._shared_ttl(zone, name)  # any other than the set's own is refused
        await self._act("add_records", zone, name, records=[{"value": quoted(value)}], ttl=ttl)

    async def _delete(self, zone: Zone, record: Record) -> None:
        name = canonical(record.name)
        action = await self._act("remove_records", zone, name, records=[{"value": record.id}])
        # An action may yet fail. Checks show that for a publication, but nothing else would for this.
        if action["status"].raw != "success" and record in await self._records_at(zone, name):
            raise TemporaryError(f"Hetzner has not yet removed the record at {name}.")

    async def _act(self, action: str, zone: Zone, name: str, **body: object) -> Json:
        rrset = ("zones", zone.id, "rrsets", relative(name, zone.name, apex="@"), "TXT")
        return (await self.api.call("POST", *rrset, "actions", action, json=body))["action"]


PROVIDER = Provider(
    id="hetzner",
    name="Hetzner",
    adapter=Hetzner,
    api_url="https://api.hetzner.cloud/v1",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://console.hetzner.com open the project that holds the zones, and under Security > API "
        "tokens generate one with Read & Write. It covers the whole project, so keep the zones in one of "
        "their own. Tokens of the old DNS Console do not work."
    ),
)
