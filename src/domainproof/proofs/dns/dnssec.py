"""Checks the name servers' own signatures over a hit, against keys that the resolver has validated.

The resolver is not asked for the value itself, since it infers absences from cached NSEC records.
"""

import asyncio
import math
import time

from dns import rdatatype

from domainproof.net.dns import wire
from domainproof.net.dns.authority import server_addresses
from domainproof.net.dns.faults import Fault
from domainproof.net.dns.names import is_below, is_within, parent
from domainproof.net.dns.recursion import ResolverGaveUpError
from domainproof.net.dns.resolver import Resolver
from domainproof.net.dns.wire import Reply
from domainproof.net.errors import NetworkError
from domainproof.proofs.dns.answers import Answer, RecordSet, record_set
from domainproof.text import listed


class Validator:
    """Serves one check."""

    def __init__(self, resolver: Resolver, answers: list[Answer]) -> None:
        self._answers = answers
        self._resolver = resolver
        self._keys: dict[str, RecordSet | None] = {}
        self._verdicts: dict[tuple[RecordSet, RecordSet], bool] = {}

    async def validate(self) -> bool:
        """Whether every link is signed. Raises NetworkError if a signed zone's answer does not hold."""
        if not self._resolver.settings.authoritative:
            return all(answer.validated for answer in self._answers)
        return all(
            [await self._is_secure(answer, answer.records) for answer in self._answers if answer.records]
        )

    async def why_bogus(self, zone: str) -> str | None:
        """The reason, if the resolver finds that the zone fails validation."""
        try:
            await self._ask_for_keys(zone)
        except NetworkError as error:
            return str(error) if error.kind == "dnssec_bogus" else None
        return None

    async def _is_secure(self, answer: Answer, records: RecordSet) -> bool:
        keys = await self._keys_of(answer.zone, answer.source.address)
        if keys and await self._is_signed(records, keys):
            return True
        # A server that also hosts a child zone answers from it without a referral.
        if keys and (child := await self._child_zone(answer, records.name)):
            keys = await self._keys_of(child, answer.source.address)
            if keys and await self._is_signed(records, keys):
                return True
        if keys is None:
            return False
        raise NetworkError(
            "dnssec_bogus",
            f"{keys.name} uses DNSSEC, but {answer.source.server} serves the record at {records.name} with "
            f"{_describe(records)}, so we cannot trust it. Ask the DNS provider to sign the zone again.",
        )

    async def _child_zone(self, answer: Answer, name: str) -> str | None:
        reply = await self._resolver.authority.ask(answer.source.address, name, rdatatype.SOA)
        if isinstance(reply, Fault):
            return None
        zone = name if reply.records(name, rdatatype.SOA) else reply.denying_zone
        return zone if zone and is_below(zone, answer.zone) and is_within(name, zone) else None

    async def _keys_of(self, zone: str, address: str) -> RecordSet | None:
        """None for a zone that is not secure. `address` is that of one of its servers."""
        if zone not in self._keys:
            reply = await self._ask_for_keys(zone)
            keys = record_set(reply.answer, zone, rdatatype.DNSKEY)
            if reply.validated and keys.data:
                self._keys[zone] = keys
            elif reply.validated or reply.alias(zone) is not None:
                self._keys[zone] = await self._keys_from_parent(zone, address)
            else:
                self._keys[zone] = None
        return self._keys[zone]

    async def _ask_for_keys(self, zone: str) -> Reply:
        query = self._resolver.recursion.query
        try:
            return await query(zone, rdatatype.DNSKEY, wire.RECURSIVE_SIGNED)
        except ResolverGaveUpError:
            # It may be asking a former provider. A zone without a DS record needs no keys.
            if (await query(zone, rdatatype.DS)).answer:
                raise
            return Reply(0)
        except NetworkError as error:
            if error.kind == "dnssec_bogus" and (reason := await self._expired_signatures(zone)):
                raise NetworkError("dnssec_bogus", reason) from None
            raise

    async def _expired_signatures(self, zone: str) -> str | None:
        servers = dict(one.source for one in self._answers if one.zone == zone)
        ask = self._resolver.authority.ask
        replies = await asyncio.gather(
            *(ask(one, zone, rdatatype.SOA, wire.DIRECT_SIGNED) for one in servers.values())
        )
        expired = {
            server: day
            for server, reply in zip(servers, replies, strict=True)
            if isinstance(reply, Reply)
            and (day := _expired_on(record_set(reply.answer, zone, rdatatype.SOA)))
        }
        if not expired:
            return None
        return (
            f"The DNSSEC signatures of {zone} on {listed(sorted(expired))} expired on "
            f"{max(expired.values())}, so much of the internet cannot see the domain. Ask the DNS provider "
            "to sign the zone again."
        )

    async def _keys_from_parent(self, zone: str, address: str) -> RecordSet | None:
        """The resolver knows of no such zone: it is newer than the resolver's cache, or forged."""
        from domainproof.proofs.dns import signatures

        if zone:
            above = await self._resolver.delegation(parent(zone))
            reply = await self._resolver.authority.ask_any(above, zone, rdatatype.DS, wire.DIRECT_SIGNED)
            parent_keys = await self._keys_of(above.zone, server_addresses(above)[0].address)
            if parent_keys is None:
                return None
            for denial in signatures.denials_of_ds(zone, reply.authority):
                if await self._is_signed(denial, parent_keys):
                    return None
            digests = record_set(reply.answer, zone, rdatatype.DS)
            if await self._is_signed(digests, parent_keys):
                ask = self._resolver.authority.ask
                outcome = await ask(address, zone, rdatatype.DNSKEY, wire.DIRECT_SIGNED)
                keys = record_set(
                    () if isinstance(outcome, Fault) else outcome.answer, zone, rdatatype.DNSKEY
                )
                if await self._is_signed(keys, signatures.keys_named_by(digests, keys)):
                    return keys
        raise NetworkError(
            "dnssec_bogus",
            f"{zone} is served as a zone of its own, but the signed records of its parent do not confirm "
            "that. If it was delegated just now, wait a few minutes. Otherwise ask the DNS provider to sign "
            "the parent zone again.",
        )

    async def _is_signed(self, records: RecordSet, keys: RecordSet) -> bool:
        # Imported late: it is slow to load, and most zones are unsigned.
        from domainproof.proofs.dns.signatures import is_signed

        if (records, keys) not in self._verdicts:
            self._verdicts[records, keys] = await asyncio.to_thread(is_signed, records, keys)
        return self._verdicts[records, keys]


def _expired_on(records: RecordSet) -> str | None:
    latest = max((signature.expiration for signature in records.signatures), default=math.inf)
    return time.strftime("%Y-%m-%d", time.gmtime(latest)) if latest < time.time() else None


def _describe(records: RecordSet) -> str:
    if day := _expired_on(records):
        return f"a signature that expired on {day}"
    return "a signature that is wrong or not yet valid" if records.signatures else "no signature"
