"""DigitalOcean, through its v2 API."""

from domainproof_providers.adapter import TTL_SECONDS, Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import OAuth, Provider
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json


class DigitalOcean(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = Api(provider, access)

    async def _label(self) -> str:
        account = (await self.api.get_if_permitted("account"))["account"]
        await self.api.try_credentials("domains", params={"per_page": 1}, are_known=bool(account))
        return ", ".join(filter(None, [account["team"]["name"].text(""), account["email"].text("")]))

    async def _zones_named(self, name: str) -> list[Zone]:
        reply = await self.api.find("domains", name)
        if reply is None or canonical(held := reply["domain"]["name"].text()) != name:
            return []
        return [Zone(name, held)]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        return [
            Record(record["id"].text(), absolute(record["name"].text(), zone.name), record["data"].text())
            for record in await self._listing(zone, name)
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        # A new record's TTL is forced on its neighbours, so it takes theirs.
        ttl = next((each["ttl"].number(TTL_SECONDS) for each in await self._listing(zone, name)), TTL_SECONDS)
        record = {"type": "TXT", "name": relative(name, zone.name, apex="@"), "data": value, "ttl": ttl}
        await self.api.call("POST", "domains", zone.id, "records", json=record)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", "domains", zone.id, "records", record.id)

    async def _listing(self, zone: Zone, name: str) -> list[Json]:
        # The filter takes the full name, though records hold relative ones.
        records = await self.api.listing(
            "domains",
            zone.id,
            "records",
            params={"type": "TXT", "name": name, "per_page": 200},
            items="domain_records",
            following=lambda page: page.body["links"]["pages"]["next"].text(""),
        )
        return [record for record in records if record["type"].text() == "TXT"]


PROVIDER = Provider(
    id="digitalocean",
    name="DigitalOcean",
    adapter=DigitalOcean,
    api_url="https://api.digitalocean.com/v2",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://cloud.digitalocean.com/account/api/tokens create a token with the custom scopes "
        "domain:read and domain:update. Add account:read to have the connection named after your team."
    ),
    oauth=OAuth(
        authorize_url="https://cloud.digitalocean.com/v1/oauth/authorize",
        token_url="https://cloud.digitalocean.com/v1/oauth/token",
        revoke_url="https://cloud.digitalocean.com/v1/oauth/revoke",
        revoke_style="bearer",
        scopes=("domain:read", "domain:update", "account:read"),
        registration_help=(
            "Register an application at https://cloud.digitalocean.com/account/api/applications/new. Its "
            "callback URL must be exactly the redirect URI."
        ),
    ),
)
