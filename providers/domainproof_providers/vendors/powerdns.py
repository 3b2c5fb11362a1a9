"""The PowerDNS Authoritative Server, through its HTTP API."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from domainproof_providers import fields
from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider, ServerField
from domainproof_providers.errors import ProviderError, RefusedError
from domainproof_providers.fields import Field
from domainproof_providers.names import canonical
from domainproof_providers.recordsets import RecordSet, UnguardedSetAdapter
from domainproof_providers.replies import Json

# 4.9.12 has EXTEND and PRUNE too, but hides from a filtered read the disabled records that they would delete.
_SINGLE_CHANGES_SINCE = (5, 0, 2)


class PowerDnsApi(Api):
    async def authorization(self) -> dict[str, str]:
        return {"X-API-Key": self.access.credentials.secrets["api_key"]}


class PowerDns(UnguardedSetAdapter):
    """Changes single records with EXTEND and PRUNE from 5.0.2, and on older servers the whole set."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = PowerDnsApi(provider, access, self.options["url"])
        self.server = ("api", "v1", "servers", self.options["server_id"])
        self.zones = (*self.server, "zones")

    async def _label(self) -> str:
        server = await self.api.find(*self.server)
        if server is None:  # a proxy may pass on the zones alone
            if await self.api.find(*self.zones, params={"zone": "."}) is None:
                raise RefusedError(
                    f"There is no PowerDNS API at {self.api.url}/{'/'.join(self.server)}. "
                    "Check url and server_id, and that pdns.conf has api=yes."
                )
        elif server["daemon_type"].text() != "authoritative":
            raise RefusedError("This is not a PowerDNS Authoritative Server, so it has no records to change.")
        return self.api.url.partition("://")[2]

    async def _zones_named(self, name: str) -> list[Zone]:
        zones = []
        for found in await self.api.get(*self.zones, params={"zone": f"{name}."}):
            if canonical(found["name"].text()) == name:
                zone = Zone(name, found["id"].text())
                if found["kind"].raw in ("Slave", "Secondary"):
                    zone = replace(
                        zone, mismatch=f"This PowerDNS server only copies {name} from its primary."
                    )
                nameservers = _served(await self._stored(zone, name, "NS"))
                zones.append(replace(zone, nameservers=nameservers))
        return zones

    async def _read(self, zone: Zone, name: str) -> RecordSet:
        stored = await self._stored(zone, name, "TXT")
        return RecordSet(_served(stored), stored["ttl"].number(), stored) if stored else RecordSet()

    async def _write(self, zone: Zone, name: str, old: RecordSet, entries: list[Any]) -> None:
        added = [entry for entry in entries if entry not in old.entries]
        removed = [entry for entry in old.entries if entry not in entries]
        # EXTEND and PRUNE rewrite the set from its enabled records, and so drop the others.
        has_disabled = old.stored and any(record["disabled"] for record in old.stored["records"])
        if has_disabled or await self._version() < _SINGLE_CHANGES_SINCE:
            await self._replace(zone, name, old.ttl, added, removed)
        else:
            for content in added:
                await self._patch(zone, name, "EXTEND", old.ttl, [{"content": content, "disabled": False}])
            for content in removed:
                await self._patch(zone, name, "PRUNE", old.ttl, [{"content": content}])
        # Secondaries then fetch the change at once. A zone without any refuses this, which is fine.
        with suppress(ProviderError):
            await self.api.call("PUT", *self.zones, zone.id, "notify")

    async def _version(self) -> tuple[int, ...]:
        """Empty, and so older than any, if a proxy hides it."""
        version = (await self.api.get_if_permitted(*self.server))["version"].text("")
        numbers = re.match(r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})(?![\d-])", version)  # and no pre-release
        return tuple(map(int, numbers.groups())) if numbers else ()

    async def _replace(self, zone: Zone, name: str, ttl: int, added: list[str], removed: list[str]) -> None:
        # Older servers leave disabled records out of a filtered read, and REPLACE would drop them.
        stored = await self._stored(zone, name, "TXT", whole_zone=True)
        kept = [record for record in stored["records"].each() if record["content"].text() not in removed]
        contents = [record["content"].text() for record in kept]
        new = [{"content": content, "disabled": False} for content in added if content not in contents]
        records = [record.raw for record in kept] + new
        await self._patch(zone, name, "REPLACE", stored["ttl"].number(ttl), records)

    async def _stored(self, zone: Zone, name: str, kind: str, *, whole_zone: bool = False) -> Json:
        params = None if whole_zone else {"rrset_name": f"{name}.", "rrset_type": kind}
        for found in (await self.api.get(*self.zones, zone.id, params=params))["rrsets"]:
            if (
                found["type"].text() == kind
                and canonical(found["name"].text()) == name
                and list(found["records"])
            ):
                return found
        return Json(None, self.provider.name)

    async def _patch(self, zone: Zone, name: str, change: str, ttl: int, records: list[Any]) -> None:
        rrset = {"name": f"{name}.", "type": "TXT", "changetype": change, "ttl": ttl, "records": records}
        await self.api.call("PATCH", *self.zones, zone.id, json={"rrsets": [rrset]})


def _served(stored: Json) -> tuple[str, ...]:
    return tuple(record["content"].text() for record in stored["records"].each() if not record["disabled"])


PROVIDER = Provider(
    id="powerdns",
    name="PowerDNS",
    adapter=PowerDns,
    server=ServerField("url", "url"),
    fields=(
        Field(
            "url",
            "API URL",
            "Such as https://ns1.example.com:8081.",
            parse=lambda text: re.sub(r"/api/v1(/servers/localhost)?\Z", "", fields.base_url(text)),
        ),
        Field("api_key", "API key", secret=True),
        Field(
            "server_id",
            "Server id",
            default="localhost",
            parse=fields.matching(r"\w[\w.-]{0,62}", "a name such as localhost"),
        ),
    ),
    credential_help=(
        "In pdns.conf set api=yes and api-key, and admit this machine with webserver-address and "
        "webserver-allow-from. The key can change every zone and the built-in server has no TLS, so use a "
        "private network or a TLS proxy. Secondaries see a change only if it raises the serial, so give a "
        "zone that has them the metadata SOA-EDIT-API: `pdnsutil set-meta ZONE SOA-EDIT-API DEFAULT`."
    ),
    pace=timedelta(milliseconds=50),
    tried_against="PowerDNS 4.7",
)
