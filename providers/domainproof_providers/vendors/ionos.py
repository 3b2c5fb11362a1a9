"""IONOS hosting, through v1 of its DNS API. IONOS Cloud DNS is another product."""

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import CredentialsRejectedError, ZoneNotFoundError
from domainproof_providers.fields import Field, matching
from domainproof_providers.names import canonical, named_after
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json


class IonosApi(Api):
    async def authorization(self) -> dict[str, str]:
        return {"X-API-Key": self.access.credentials.secrets["api_key"]}

    def explain(self, body: Json) -> str:
        errors = [each["message"].text("") or each["code"].text("") for each in body.each()]
        return " ".join(errors) or super().explain(body)


class Ionos(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = IonosApi(provider, access)

    async def _label(self) -> str:
        return named_after(zone["name"].text() for zone in await self.api.get("zones"))

    async def _zones_named(self, name: str) -> list[Zone]:
        copied = f"IONOS only copies {name} from its primary."
        return [
            Zone(name, zone["id"].text(), mismatch=copied if zone["type"].raw == "SLAVE" else None)
            for zone in await self.api.get("zones")
            if canonical(zone["name"].text()) == name
        ]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        # The CNAME matters: IONOS may settle a conflict by turning off the records that were there.
        wanted = {"recordName": name, "recordType": "TXT,CNAME"}
        try:
            reply = await self.api.get("zones", zone.id, params=wanted)
        except CredentialsRejectedError:
            # Its specification has no 404 here, only 401.
            if zone.id in [held.id for held in await self._zones_named(zone.name)]:
                raise
            raise ZoneNotFoundError(f"The zone {zone.name} is no longer in the account.") from None
        if reply["id"].text() != zone.id:
            raise reply["id"].garbled("the zone that we asked for")
        return [
            Record(
                record["id"].text(),
                record["name"].text(),
                record["content"].text(),
                record["type"].text(),
                record["ttl"].number(),
                bool(record["disabled"]),
            )
            for record in reply["records"].each()
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        ttl = await self._shared_ttl(zone, name)
        record = {"type": "TXT", "name": name, "content": value, "ttl": ttl, "disabled": False}
        await self.api.call("POST", "zones", zone.id, "records", json=[record])

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", "zones", zone.id, "records", record.id)


PROVIDER = Provider(
    id="ionos",
    name="IONOS",
    adapter=Ionos,
    api_url="https://api.hosting.ionos.com/dns/v1",
    fields=(
        Field(
            "api_key",
            "API key",
            "The public prefix, a dot, and the secret.",
            secret=True,
            parse=matching(r"[!-~]+\.[!-~]+", "the public prefix and the secret, joined by a dot"),
        ),
    ),
    credential_help=(
        "At https://developer.hosting.ionos.com/keys create a key. It cannot be narrowed to DNS. "
        "Tokens for IONOS Cloud do not work."
    ),
)
