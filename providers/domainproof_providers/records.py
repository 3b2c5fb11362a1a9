"""Publishing where the API creates and deletes single records."""

from abc import abstractmethod
from dataclasses import dataclass

import httpx

from domainproof_providers.adapter import Adapter, Zone
from domainproof_providers.errors import RefusedError
from domainproof_providers.names import canonical, unquoted


@dataclass(frozen=True)
class Record:
    id: str
    name: str  # in full
    content: str  # bare or quoted


class RecordAdapter(Adapter):
    """Lists before it creates, because several vendors would store a duplicate."""

    @abstractmethod
    async def _txt_records(self, zone: Zone, name: str) -> list[Record]:
        """At least the TXT records at this name, from every page."""

    @abstractmethod
    async def _create(self, zone: Zone, name: str, value: str) -> None: ...

    @abstractmethod
    async def _delete(self, zone: Zone, record: Record) -> None: ...

    async def _add(self, zone: Zone, name: str, value: str) -> bool:
        if await self._holding(zone, name, value):
            return False
        try:
            await self._create(zone, name, value)
        except RefusedError:
            # Vendors word "duplicate" in many ways. A second look tells whether that was the cause.
            if await self._holding(zone, name, value):
                return False
            raise
        return True

    async def _remove(self, zone: Zone, name: str, value: str) -> None:
        for record in await self._holding(zone, name, value):
            try:
                await self._delete(zone, record)
            except RefusedError as error:
                if error.status != httpx.codes.NOT_FOUND:
                    raise

    async def _holding(self, zone: Zone, name: str, value: str) -> list[Record]:
        return [
            record
            for record in await self._txt_records(zone, name)
            if unquoted(record.content) == value and canonical(record.name) == name
        ]
