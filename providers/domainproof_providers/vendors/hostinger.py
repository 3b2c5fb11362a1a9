"""Hostinger, through v1 of its DNS API."""

from datetime import timedelta
from typing import Any

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import ProviderError, RefusedError, ZoneNotFoundError
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, named_after
from domainproof_providers.recordsets import RecordSet, UnguardedSetAdapter
from domainproof_providers.replies import Json
from domainproof_providers.writes import strictly_relative

ZONES = ("dns", "v1", "zones")


class HostingerApi(Api):
    def explain(self, body: Json) -> str:
        return " ".join(body["errors"].complaints()) or super().explain(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        is_missing = status == 404 or "[DNS:4002]" in body["message"].text("")
        return ZoneNotFoundError if is_missing else super().classify(status, body)


class Hostinger(UnguardedSetAdapter):
    """Appends a value, but can remove one only by replacing its set."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = HostingerApi(provider, access)

    async def _label(self) -> str:
        domains = await self.api.get("domains", "v1", "portfolio")
        return named_after(each["domain"].text("") for each in domains)

    async def _zones_named(self, name: str) -> list[Zone]:
        try:
            (await self.api.get(*ZONES, name)).require_list()
        except ZoneNotFoundError:
            return []
        return [Zone(name, name)]

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        for found in await self.api.get(*ZONES, zone.id):
            if found["type"].text() == "TXT" and canonical(absolute(found["name"].text(), zone.name)) == name:
                served = [each["content"].text() for each in found["records"] if not each["is_disabled"]]
                return RecordSet(tuple(served), found["ttl"].number(), found)
        return RecordSet()

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        rrset = {"name": strictly_relative(name, zone.name, apex="@"), "type": "TXT"}
        added = [entry for entry in entries if entry not in old.entries]
        if not added and not all(map(_survives_rewriting, old.stored["records"])):
            raise RefusedError(
                f"Hostinger would alter another TXT record at {name}, one that is disabled or holds a "
                "backslash. Remove the value in hPanel."
            )
        if not entries:
            await self.api.call("DELETE", *ZONES, zone.id, json={"filters": [rrset]})
            return
        # Even an append sets the TTL of the whole set.
        change = rrset | {"ttl": old.ttl, "records": [{"content": entry} for entry in added or entries]}
        await self.api.call("PUT", *ZONES, zone.id, json={"overwrite": not added, "zone": [change]})


def _survives_rewriting(record: Json) -> bool:
    # A write cannot say "disabled", and it turns two backslashes into one.
    return not record["is_disabled"] and "\\\\" not in record["content"].text()


PROVIDER = Provider(
    id="hostinger",
    name="Hostinger",
    adapter=Hostinger,
    api_url="https://developers.hostinger.com/api",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://hpanel.hostinger.com/profile/api create a token, in the account that owns the domains. "
        "It can do all that its user can. The API may refuse a domain that is registered elsewhere."
    ),
    pace=timedelta(seconds=3),  # 90 requests a minute, and a publication takes four
)
