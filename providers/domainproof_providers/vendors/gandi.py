"""Gandi LiveDNS, through its v5 API."""

from domainproof_providers.adapter import TTL_SECONDS, Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import CredentialsRejectedError, ProviderError
from domainproof_providers.fields import API_TOKEN
from domainproof_providers.names import absolute, canonical, named_after, quoted, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json


class GandiApi(Api):
    def explain(self, body: Json) -> str:
        errors = [each["description"].text("") for each in body["errors"].each()]
        return " ".join(errors) or super().explain(body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        # An expired token gets this 403, as does a domain out of its reach. The caller's second look decides.
        is_denied = status == 403 and body["message"].text("").startswith("Access was denied")
        return CredentialsRejectedError if is_denied else super().classify(status, body)


class Gandi(RecordAdapter):
    """Adds and removes single values of a set. A value has no id, so its stored form serves as one."""

    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = GandiApi(provider, access)

    async def _label(self) -> str:
        return named_after(domain["fqdn"].text() for domain in await self.api.get("domains"))

    async def _zones_named(self, name: str) -> list[Zone]:
        try:
            domain = await self.api.find("domains", name)
        except CredentialsRejectedError:
            await self._label()  # passes if only this domain is out of reach
            return []
        return [] if domain is None or canonical(domain["fqdn"].text()) != name else [Zone(name, name)]

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        rrsets = await self.api.find(*_path(zone, name))
        if rrsets is None:  # the reference leaves open whether the name or the zone is missing
            await self.api.get("domains", zone.id)
            return []
        return [
            Record(
                value.text(),
                absolute(rrset["rrset_name"].text(), zone.name),
                value.text(),
                rrset["rrset_type"].text(),
                rrset["rrset_ttl"].number_or_none(),
            )
            for rrset in rrsets
            for value in rrset["rrset_values"]
        ]

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        neighbours = [record for record in await self._records_at(zone, name) if record.kind == "TXT"]
        if neighbours:
            await self._patch(zone, neighbours[0], "add_rrset_values", quoted(value))
        else:  # refused if the set has appeared meanwhile
            rrset = {"rrset_values": [quoted(value)], "rrset_ttl": TTL_SECONDS}
            await self.api.call("POST", *_path(zone, name), "TXT", json=rrset)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self._patch(zone, record, "remove_rrset_values", record.id)

    async def _patch(self, zone: Zone, member: Record, change: str, content: str) -> None:
        # The reference does not say that a TTL left out is kept.
        body = {change: [content], **({"rrset_ttl": member.ttl} if member.ttl else {})}
        await self.api.call("PATCH", *_path(zone, canonical(member.name)), "TXT", json=body)


def _path(zone: Zone, name: str) -> tuple[str, ...]:
    return "domains", zone.id, "records", relative(name, zone.name, apex="@")


PROVIDER = Provider(
    id="gandi",
    name="Gandi",
    adapter=Gandi,
    api_url="https://api.gandi.net/v5/livedns",
    fields=(API_TOKEN,),
    credential_help=(
        "At https://admin.gandi.net, under your organization's Sharing, create a personal access token that "
        "may manage domain name technical configurations, limited to the domains to verify. It expires, so "
        "connect again before then. The older API key does not work."
    ),
)
