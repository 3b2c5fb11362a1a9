"""Publishing where the API creates and deletes single records."""

from abc import abstractmethod
from dataclasses import dataclass

import httpx

from domainproof_providers.adapter import TTL_SECONDS, Adapter, Zone
from domainproof_providers.errors import RefusedError
from domainproof_providers.names import canonical, unquoted
from domainproof_providers.writes import MAX_ATTEMPTS, beside_cname, kept_changing


@dataclass(frozen=True)
class Record:
    id: str
    name: str  # in full
    content: str  # bare or quoted
    kind: str = "TXT"
    ttl: int | None = None  # None where the record has none of its own
    disabled: bool = False

    def holds(self, value: str) -> bool:
        return self.kind == "TXT" and unquoted(self.content) == value


class RecordAdapter(Adapter):
    """Lists before it creates, because several vendors would store a duplicate."""

    @abstractmethod
    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        """At least the TXT records at this name, from every page.

        Include a CNAME there unless the vendor is known to refuse a record beside one.
        """

    @abstractmethod
    async def _create(self, zone: Zone, name: str, value: str) -> None: ...

    @abstractmethod
    async def _delete(self, zone: Zone, record: Record) -> None: ...

    async def _add(self, zone: Zone, name: str, value: str) -> bool:
        records = await self._records_at(zone, name)
        for _ in range(MAX_ATTEMPTS):
            served = [record for record in records if not record.disabled]
            if any(record.holds(value) for record in served):
                return False
            if any(record.holds(value) for record in records):
                raise RefusedError(f"The record at {name} is disabled at {self.provider.name}. Enable it.")
            if any(record.kind == "CNAME" for record in served):
                raise beside_cname(name)
            try:
                await self._create(zone, name, value)
            except RefusedError:
                # Vendors word "duplicate" and "conflict" in many ways. Either shows in a second look.
                stale, records = records, await self._records_at(zone, name)
                if set(records) == set(stale):
                    raise
            else:
                return True
        raise kept_changing(name, self.provider.name)

    async def _remove(self, zone: Zone, name: str, value: str) -> None:
        for record in await self._holding(zone, name, value):
            try:
                await self._delete(zone, record)
            except RefusedError as error:
                # Not every vendor answers 404 for a record that someone else has just deleted.
                if error.status != httpx.codes.NOT_FOUND and record in await self._holding(zone, name, value):
                    raise

    async def _shared_ttl(self, zone: Zone, name: str, default: int | None = TTL_SECONDS) -> int | None:
        """The TTL for a new record. A set has only one (RFC 2181, 5.2), so its neighbours' comes first."""
        return next((each.ttl for each in await self._records_at(zone, name) if each.kind == "TXT"), default)

    async def _holding(self, zone: Zone, name: str, value: str) -> list[Record]:
        return [record for record in await self._records_at(zone, name) if record.holds(value)]

    async def _records_at(self, zone: Zone, name: str) -> list[Record]:
        return [record for record in await self._txt_records(zone, name) if canonical(record.name) == name]
