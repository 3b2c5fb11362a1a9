"""Vultr, through its v2 API."""

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api, Page, Params
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import NotPermittedError, ProviderError
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, named_after, quoted, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json


class VultrApi(Api):
    def classify(self, status: int, body: Json) -> type[ProviderError]:
        # This 401 is mended in the key's access control, not by connecting again.
        is_from_elsewhere = body["error"].text("").startswith("Unauthorized IP address")
        return NotPermittedError if is_from_elsewhere else super().classify(status, body)


class Vultr(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = VultrApi(provider, access)

    async def _label(self) -> str:
        return named_after(each["domain"].text() for each in (await self.api.get("domains"))["domains"])

    async def _zones_named(self, name: str) -> list[Zone]:
        held = [each["domain"].text() for each in await self._listing("domains")]
        return [Zone(name, domain) for domain in held if canonical(domain) == name]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        return [
            Record(
                record["id"].text(),
                absolute(record["name"].text(), zone.name),
                record["data"].text(),
                kind,
                record["ttl"].number(),
            )
            for record in await self._listing("domains", zone.id, "records")
            if (kind := record["type"].text()) in ("TXT", "CNAME")
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        ttl = await self._shared_ttl(zone, name)
        record = {"type": "TXT", "name": relative(name, zone.name), "data": quoted(value), "ttl": ttl}
        await self.api.call("POST", "domains", zone.id, "records", json=record)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", "domains", zone.id, "records", record.id)

    async def _listing(self, *path: str) -> list[Json]:
        return await self.api.listing(*path, params={"per_page": 500}, items=path[-1], following=_next_cursor)


def _next_cursor(page: Page) -> Params | None:
    cursor = page.body["meta"]["links"]["next"].text("")
    return {"cursor": cursor} if cursor else None


PROVIDER = Provider(
    id="vultr",
    name="Vultr",
    adapter=Vultr,
    api_url="https://api.vultr.com/v2",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://my.vultr.com add a user whose only permission is Manage DNS, and enable its API key. "
        "Under the key's Access Control, allow this machine's address."
    ),
)
