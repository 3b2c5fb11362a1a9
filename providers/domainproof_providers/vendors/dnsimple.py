"""DNSimple, through its v2 API. A zone's id here is that of the account that holds it."""

from domainproof_providers.adapter import TTL_SECONDS, Access, Zone
from domainproof_providers.api import Api, numbered
from domainproof_providers.descriptor import OAuth, Provider
from domainproof_providers.errors import NotPermittedError, RefusedError
from domainproof_providers.fields import API_TOKEN, Field, matching
from domainproof_providers.names import absolute, canonical, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json


class DnsimpleApi(Api):
    def explain(self, body: Json) -> str:
        fields = body["errors"].raw if isinstance(body["errors"].raw, dict) else {}
        details = [f"{field} {fault.text('')}" for field in fields for fault in body["errors"][field].each()]
        return "; ".join([super().explain(body), *details])


class Dnsimple(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = DnsimpleApi(provider, access)

    async def _label(self) -> str:
        return ", ".join(
            account["name"].text("") or account["email"].text("") for account in await self._accounts()
        )

    async def _accounts(self) -> list[Json]:
        """An account token has one account; a user token has all of its user's."""
        own = (await self.api.get("whoami"))["data"]["account"]
        accounts = [own] if own else list((await self.api.get("accounts"))["data"])
        if wanted := self.options.get("account_id"):
            accounts = [account for account in accounts if account["id"].text() == wanted]
            if not accounts:
                raise NotPermittedError(f"This DNSimple token has no access to the account {wanted}.")
        return accounts

    async def _zones_named(self, name: str) -> list[Zone]:
        wanted = self.options.get("account_id")
        zones, refusal = [], None
        for account_id in [wanted] if wanted else [each["id"].text() for each in await self._accounts()]:
            try:
                reply = await self.api.find(account_id, "zones", name)
            except (NotPermittedError, RefusedError) as error:  # such as 402 from an account that has lapsed
                reply, refusal = None, error
            if reply is not None and canonical(reply["data"]["name"].text()) == name:
                zones.append(Zone(name, account_id, mismatch=_mismatch(name, reply["data"])))
        if refusal and not zones:
            raise refusal
        return zones

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        records = await self.api.listing(
            *_records(zone),
            params={"type": "TXT", "name": relative(name, zone.name), "per_page": 100},
            items="data",
            following=lambda page: numbered(page, page.body["pagination"]["total_pages"]),
        )
        return [
            Record(record["id"].text(), absolute(record["name"].text(), zone.name), record["content"].text())
            for record in records
            if record["type"].text() == "TXT"
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        record = {"type": "TXT", "name": relative(name, zone.name), "content": value, "ttl": TTL_SECONDS}
        await self.api.call("POST", *_records(zone), json=record)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", *_records(zone), record.id)


def _records(zone: Zone) -> tuple[str, ...]:
    return zone.id, "zones", zone.name, "records"


def _mismatch(name: str, zone: Json) -> str | None:
    if zone["secondary"]:
        return f"DNSimple only copies {name} from a primary server, where records must be added."
    if zone["active"].raw is False:
        return f"DNS for {name} is switched off at DNSimple."
    return None


PROVIDER = Provider(
    id="dnsimple",
    name="DNSimple",
    adapter=Dnsimple,
    api_url="https://api.dnsimple.com/v2",
    fields=(
        API_TOKEN,
        Field(
            "account_id",
            "Account id",
            "Confines a user token to one of its accounts.",
            optional=True,
            parse=matching(r"\d{1,20}", "a number"),
        ),
    ),
    credential_help=(
        "In the account's settings, under Access tokens, create an account token. If your plan has scoped "
        "tokens, give it full access to the zones to verify and nothing else."
    ),
    oauth=OAuth(
        authorize_url="https://dnsimple.com/oauth/authorize",
        token_url="https://api.dnsimple.com/v2/oauth/access_token",
        state_in_token_request=True,
        options_from_token={"account_id": "account_id"},
        registration_help=(
            "In the account's settings, under OAuth Applications, add an application. A grant covers the "
            "whole account and does not expire; after disconnecting, revoke it at DNSimple as well."
        ),
    ),
)
