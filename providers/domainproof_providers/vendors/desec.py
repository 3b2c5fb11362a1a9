"""deSEC, through its v1 API."""

from datetime import timedelta
from typing import Any

from domainproof_providers.adapter import TTL_SECONDS, Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import canonical, named_after, relative
from domainproof_providers.recordsets import RecordSet, UnguardedSetAdapter
from domainproof_providers.replies import Json


class DesecApi(Api):
    path_ending = "/"

    async def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.access.credentials.secrets['token']}"}

    def explain(self, body: Json) -> str:
        return body["detail"].text("") or " ".join(body.complaints()) or super().explain(body)


class Desec(UnguardedSetAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = DesecApi(provider, access)

    async def _label(self) -> str:
        # Without a cursor, a list of more than one page is an error.
        domains = await self.api.get("domains", params={"cursor": ""})
        return named_after(domain["name"].text() for domain in domains)

    async def _zones_named(self, name: str) -> list[Zone]:
        domain = await self.api.find("domains", name)
        return [] if domain is None or canonical(domain["name"].text()) != name else [Zone(name, name)]

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        # Unlike the set's own route, this one answers 404 only for a missing zone.
        wanted = {"subname": relative(name, zone.name), "type": "TXT"}
        for found in await self.api.get("domains", zone.id, "rrsets", params=wanted):
            if found["type"].text() == "TXT" and canonical(found["name"].text()) == name:
                return RecordSet(tuple(each.text() for each in found["records"]), found["ttl"].number())
        return RecordSet()

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        rrsets = ("domains", zone.id, "rrsets")
        if old.entries:  # keeps the TTL, and deletes a set left empty
            subname = relative(name, zone.name, apex="@")
            await self.api.call("PATCH", *rrsets, subname, "TXT", json={"records": entries})
        else:  # refused if the set has appeared meanwhile
            ttl = max(TTL_SECONDS, (await self.api.get("domains", zone.id))["minimum_ttl"].number())
            rrset = {"subname": relative(name, zone.name), "type": "TXT", "ttl": ttl, "records": entries}
            await self.api.call("POST", *rrsets, json=rrset)


PROVIDER = Provider(
    id="desec",
    name="deSEC",
    adapter=Desec,
    api_url="https://desec.io/api/v1",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://desec.io/tokens create a token that may neither manage tokens nor create or delete "
        "domains. A token policy can confine its writes to the type TXT."
    ),
    pace=timedelta(seconds=5),  # 50 reads a minute, and a publication takes four
)
