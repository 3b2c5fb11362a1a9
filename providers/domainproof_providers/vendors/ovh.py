"""OVHcloud, through its v1 API."""

import hashlib
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import httpx

from domainproof_providers.adapter import Access, Zone
from domainproof_providers.api import Api
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import CredentialsRejectedError, NotPermittedError, ProviderError
from domainproof_providers.fields import Field
from domainproof_providers.names import absolute, relative
from domainproof_providers.records import Record, RecordAdapter
from domainproof_providers.replies import Json
from domainproof_providers.writes import following_up

REGIONS = {
    "eu": "https://eu.api.ovh.com/1.0",
    "ca": "https://ca.api.ovh.com/1.0",
    "us": "https://api.us.ovhcloud.com/1.0",
}
ZONES = ("domain", "zone")
DEAD_KEYS = ("INVALID_KEY", "INVALID_CREDENTIAL", "NOT_CREDENTIAL", "INVALID_SIGNATURE")


class OvhApi(Api):
    """Signs each request, with the time on OVHcloud's clock."""

    def __init__(self, provider: Provider, access: Access) -> None:
        url = access.api_url or REGIONS[access.credentials.options["region"]]
        super().__init__(provider, access, url)
        self._unsigned = Api(provider, access, url)
        self._clock_offset: int | None = None

    async def send(
        self, method: str, url: str, headers: Mapping[str, str] | None = None, **request: Any
    ) -> tuple[httpx.Response, bytes]:
        if self._clock_offset is None:
            self._clock_offset = (await self._unsigned.get("auth", "time")).number() - int(time.time())
        keys, now = self.access.credentials.secrets, str(int(time.time()) + self._clock_offset)
        exact = httpx.Request(method, url, **request)
        url, body = str(exact.url), exact.content
        text = "+".join([keys["application_secret"], keys["consumer_key"], method, url, body.decode(), now])
        signed = {
            "Content-Type": "application/json",
            "X-Ovh-Application": keys["application_key"],
            "X-Ovh-Consumer": keys["consumer_key"],
            "X-Ovh-Timestamp": now,
            "X-Ovh-Signature": f"$1${hashlib.sha1(text.encode()).hexdigest()}",
        }
        return await super().send(method, url, {**(headers or {}), **signed}, content=body)

    def classify(self, status: int, body: Json) -> type[ProviderError]:
        is_dead = body["errorCode"].text("") in DEAD_KEYS
        return CredentialsRejectedError if is_dead else super().classify(status, body)


class Ovh(RecordAdapter):
    def __init__(self, provider: Provider, access: Access) -> None:
        super().__init__(provider, access)
        self.api = OvhApi(provider, access)

    async def _label(self) -> str:
        try:
            return (await self.api.get("me"))["nichandle"].text()
        except NotPermittedError:  # the keys were checked before the route
            return f"account in the region {self.options['region']}"

    async def _zones_named(self, name: str) -> list[Zone]:
        zone = await self.api.find(*ZONES, name)
        return [] if zone is None else [Zone(name, name, tuple(each.text() for each in zone["nameServers"]))]

    # A change is served only after a refresh, which an earlier attempt may not have reached.
    async def _add(self, zone: Zone, name: str, value: str) -> bool:
        is_new = await super()._add(zone, name, value)
        with following_up(has_written=is_new):
            await self.api.call("POST", *ZONES, zone.id, "refresh")
        return is_new

    async def _remove(self, zone: Zone, name: str, value: str) -> None:
        await super()._remove(zone, name, value)
        await self.api.call("POST", *ZONES, zone.id, "refresh")

    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        path, records = (*ZONES, zone.id, "record"), []
        for kind in ("TXT", "CNAME"):
            wanted = {"fieldType": kind, "subDomain": relative(name, zone.name)}
            for record_id in [each.text() for each in await self.api.get(*path, params=wanted)]:
                if (found := await self.api.find(*path, record_id)) is not None:
                    # The filter is a pattern, in which "_" stands for any character.
                    held = absolute(found["subDomain"].text(""), zone.name)
                    records.append(
                        Record(record_id, held, found["target"].text(), kind, found["ttl"].number(0))
                    )
        return records

    async def _create(self, zone: Zone, name: str, value: str) -> None:
        ttl = await self._shared_ttl(zone, name)
        record = {"fieldType": "TXT", "subDomain": relative(name, zone.name), "target": value, "ttl": ttl}
        await self.api.call("POST", *ZONES, zone.id, "record", json=record)

    async def _delete(self, zone: Zone, record: Record) -> None:
        await self.api.call("DELETE", *ZONES, zone.id, "record", record.id)


PROVIDER = Provider(
    id="ovh",
    name="OVHcloud",
    adapter=Ovh,
    api_url=REGIONS["eu"],
    fields=(
        Field("application_key", "Application key", secret=True),
        Field("application_secret", "Application secret", secret=True),
        Field("consumer_key", "Consumer key", secret=True),
        Field("region", "Region", "Where the account is.", default="eu", choices=tuple(REGIONS)),
    ),
    credential_help=(
        "At https://eu.api.ovh.com/createToken/ (or https://ca.api.ovh.com/createToken/ or "
        "https://api.us.ovhcloud.com/createToken/) create keys with unlimited validity and the rights GET, "
        "POST and DELETE on /domain/zone/*. Add GET on /me to have the connection named after your account."
    ),
    pace=timedelta(seconds=8),  # fair use is 60 signed requests a minute, and a publication takes seven
)
