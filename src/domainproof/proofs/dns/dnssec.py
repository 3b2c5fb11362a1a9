"""Checks the name servers' own signatures over a hit, against keys that the resolver has validated.

The resolver is not asked for the value itself, since it infers absences from cached NSEC records.
"""

import asyncio

from dns import rdatatype

from domainproof.net.dns import wire
from domainproof.net.dns.faults import Fault
from domainproof.net.dns.names import is_below, is_within
from domainproof.net.dns.resolver import Resolver
from domainproof.net.errors import NetworkError
from domainproof.proofs.dns.answers import Answer, Kind, RecordSet, record_set


class Validator:
    """Serves one check."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._keys: dict[str, RecordSet | None] = {}
        self._referrals: dict[str, Answer] = {}
        self._verdicts: dict[tuple[RecordSet, RecordSet], bool] = {}

    async def validate(self, answers: list[Answer]) -> bool:
        """Whether every link is signed. Raises NetworkError if a signed zone's answer does not hold."""
        if not self._resolver.settings.authoritative:
            return all(answer.validated for answer in answers)
        self._referrals = {answer.target: answer for answer in answers if answer.kind is Kind.REFERRAL}
        return all([await self._is_secure(answer, answer.records) for answer in answers if answer.records])

    async def _is_secure(self, answer: Answer, records: RecordSet) -> bool:
        keys = await self._keys_of(answer.zone, answer)
        if keys and await self._is_signed(records, keys):
            return True
        # A server that also hosts a child zone answers from it without a referral.
        if keys and (child := await self._child_zone(answer, records.name)):
            keys = await self._keys_of(child, answer)
            if keys and await self._is_signed(records, keys):
                return True
        if keys is None:
            return False
        signature = "a signature that is wrong or has expired" if records.signatures else "no signature"
        raise NetworkError(
            "dnssec_bogus",
            f"{keys.name} uses DNSSEC, but {answer.source.server} serves the record at {records.name} with "
            f"{signature}, so we cannot trust it. Ask the DNS provider to sign the zone again.",
        )

    async def _child_zone(self, answer: Answer, name: str) -> str | None:
        reply = await self._resolver.authority.ask(answer.source.address, name, rdatatype.SOA)
        if isinstance(reply, Fault):
            return None
        zone = name if reply.records(name, rdatatype.SOA) else reply.denying_zone
        return zone if zone and is_below(zone, answer.zone) and is_within(name, zone) else None

    async def _keys_of(self, zone: str, answer: Answer) -> RecordSet | None:
        """None for a zone that is not secure."""
        if zone not in self._keys:
            reply = await self._resolver.recursion.query(zone, rdatatype.DNSKEY, wire.RECURSIVE_SIGNED)
            keys = record_set(reply.answer, zone, rdatatype.DNSKEY)
            if reply.validated and keys.data:
                self._keys[zone] = keys
            elif reply.validated or reply.alias(zone) is not None:
                self._keys[zone] = await self._keys_from_referral(zone, answer)
            else:
                self._keys[zone] = None
        return self._keys[zone]

    async def _keys_from_referral(self, zone: str, answer: Answer) -> RecordSet | None:
        """The resolver knows of no such zone: it is newer than the resolver's cache, or forged."""
        from domainproof.proofs.dns import signatures

        referral = self._referrals.get(zone)
        if referral:
            parent_keys = await self._keys_of(referral.zone, referral)
            if parent_keys is None:
                return None
            for denial in signatures.denials_of_ds(zone, referral.referral):
                if await self._is_signed(denial, parent_keys):
                    return None
            digests = record_set(referral.referral, zone, rdatatype.DS)
            if await self._is_signed(digests, parent_keys):
                ask = self._resolver.authority.ask
                reply = await ask(answer.source.address, zone, rdatatype.DNSKEY, wire.DIRECT_SIGNED)
                keys = record_set(() if isinstance(reply, Fault) else reply.answer, zone, rdatatype.DNSKEY)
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
