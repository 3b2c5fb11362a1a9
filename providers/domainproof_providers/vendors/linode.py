"""Linode (Akamai Cloud), through its v4 API. Akamai Edge DNS is another product."""

import json
from collections.abc import Mapping

from domainproof_providers.adapter import TTL_SECONDS, Access, Zone
from domainproof_providers.api import Api, numbered
from domainproof_providers.descriptor import OAuth, Provider
from domainproof_providers.errors import NotPermittedError, ProviderError, RefusedError
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json

MAX_NAME_CHARACTERS = 100


class LinodeApi(Api):
    def explain(self, body: Json) -> str:
        faults = ([error["field"].text(""), error["reason"].text("")] for error in body["errors"].each())
        return "; ".join(": ".join(filter(None, fault)) for fault in faults) or super().explain(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        # A live token that lacks a scope gets 401 too.
        if status == 401 and "not authorized to use this endpoint" in self.explain(body):
            return NotPermittedError
        return super().classify(status, body)

    async def data(self, *path: str, headers: Mapping[str, str] | None = None) -> list[Json]:
        return await self.listing(
            *path,
            params={"page_size": 500},
            headers=headers,
            items="data",
            following=lambda page: numbered(page, page.body["pages"]),
        )


class Linode(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = LinodeApi(provider, access)

    async def _label(self) -> str:
        await self.api.get("domains", params={"page_size": 25})
        profile = await self.api.get_if_permitted("profile")
        return profile["email"].text("") or profile["username"].text("")

    async def _zones_named(self, name: str) -> list[Zone]:
        return [
            Zone(name, domain["id"].text(), mismatch=_mismatch(name, domain))
            for domain in await self.api.data("domains", headers={"X-Filter": json.dumps({"domain": name})})
            if canonical(domain["domain"].text()) == name
        ]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        return [
            Record(record["id"].text(), absolute(record["name"].text(), zone.name), record["target"].text())
            for record in await self.api.data("domains", zone.id, "records")
            if record["type"].text() == "TXT"
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        if len(short := relative(name, zone.name)) > MAX_NAME_CHARACTERS:
            raise RefusedError(
                f"Linode takes record names of up to {MAX_NAME_CHARACTERS} characters before the zone's, "
                f"and {short} has {len(short)}. Use another proof, or a wildcard domain above this host."
            )
        record = {"type": "TXT", "name": short, "target": value, "ttl_sec": TTL_SECONDS}
        await self.api.call("POST", "domains", zone.id, "records", json=record)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", "domains", zone.id, "records", record.id)


def _mismatch(name: str, domain: Json) -> str | None:
    if domain["type"].raw == "slave":
        return f"Linode only copies {name} from a primary server, where records must be added."
    if domain["status"].text("active") != "active":
        return f"The domain {name} is not active at Linode."
    return None


PROVIDER = Provider(
    id="linode",
    name="Linode",
    adapter=Linode,
    api_url="https://api.linode.com/v4",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://cloud.linode.com/profile/tokens create a personal access token with Read/Write for "
        "Domains and No Access for the rest."
    ),
    oauth=OAuth(
        authorize_url="https://login.linode.com/oauth/authorize",
        token_url="https://login.linode.com/oauth/token",
        revoke_url="https://login.linode.com/oauth/revoke",
        scopes=("domains:read_write",),
        scope_params=("scope", "scopes"),  # Linode's API description says one, and its SDK sends the other
        registration_help=(
            "At https://cloud.linode.com/profile/clients add an OAuth app. Leave Public unticked: a public "
            "app gets no refresh token."
        ),
    ),
)
