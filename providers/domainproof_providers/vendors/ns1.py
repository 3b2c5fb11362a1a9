"""IBM NS1 Connect, through its v1 API."""

from datetime import timedelta
from typing import Any

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import RefusedError
from domainproof_providers.fields import Field
from domainproof_providers.names import canonical, named_after
from domainproof_providers.recordsets import RecordSet, UnguardedSetAdapter
from domainproof_providers.replies import Json
from domainproof_providers.writes import beside_cname


class Ns1Api(Api):
    async def authorization(self) -> dict[str, str]:
        return {"X-NSONE-Key": self.access.credentials.secrets["api_key"]}


class Ns1(UnguardedSetAdapter):
    """What NS1 calls a record is a set, whose answers go back with their metadata."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = Ns1Api(provider, access)

    async def _label(self) -> str:
        return named_after(zone["zone"].text() for zone in await self.api.get("zones"))

    async def _zones_named(self, name: str) -> list[Zone]:
        zone = await self.api.find("zones", name, params={"records": "false"})
        if zone is None or canonical(zone["zone"].text()) != name:
            return []
        is_copy = zone["link"] or zone["secondary"]["enabled"]
        mismatch = f"NS1 only copies {name} from another zone." if is_copy else None
        return [Zone(name, name, zone["dns_servers"].texts(), mismatch)]

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        found = await self.api.find("zones", zone.id, name, "TXT")
        return RecordSet() if found is None else RecordSet(tuple(found["answers"]), stored=found)

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        path, answers = ("zones", zone.id, name, "TXT"), [entry.raw for entry in entries]
        if old.stored is None:
            if await self.api.find("zones", zone.id, name, "CNAME") is not None:
                raise beside_cname(name)
            record = {"zone": zone.name, "domain": name, "type": "TXT", "ttl": old.ttl, "answers": answers}
            await self.api.call("PUT", *path, json=record)  # refused if the set has appeared meanwhile
        elif old.stored["link"] or (old.stored["filters"] and len(entries) > len(old.entries)):
            # A filter chain may pick one answer, and so serve ours in place of the owner's.
            raise RefusedError(f"The TXT record of {name} at NS1 is linked or has filters. Edit it by hand.")
        elif answers:  # keeps what is not named, such as the TTL
            await self.api.call("POST", *path, json={"answers": answers})
        else:
            await self.api.call("DELETE", *path)

    def _entry_for(self, value: str) -> Json:
        return Json({"answer": [value]}, self.provider.name)

    def _value_of(self, entry: Json) -> str:
        return "".join(part.text() for part in entry["answer"])


PROVIDER = Provider(
    id="ns1",
    name="NS1",
    adapter=Ns1,
    api_url="https://api.nsone.net/v1",
    fields=(Field("api_key", "API key", secret=True),),
    credential_help=(
        "At https://my.nsone.net create an API key whose only permissions are View zones and Manage zones, "
        "allowed for the zones to verify. For a domain on Netlify DNS, connect Netlify instead."
    ),
    pace=timedelta(seconds=2),  # 100 new records in 200 seconds
)
