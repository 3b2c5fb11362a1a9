"""The cryptography of DNSSEC, by dnspython, with limits on the work that a zone can ask for."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import dns.exception
import dns.name
import dns.rdataset
from dns import rdatatype

from domainproof.net.dns.names import parent
from domainproof.net.dns.wire import Record
from domainproof.proofs.dns.answers import RecordSet, record_set

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it touches algorithms that cryptography has deprecated
    import dns.dnssec

# Colliding key tags (CVE-2023-50387) and NSEC3 iterations (RFC 9276) are ways to burn a validator's CPU.
_MAX_KEYS = 16
_MAX_ATTEMPTS = 8
_MAX_DENIALS = 4
_MAX_ITERATIONS = 150
_FAILURES = (dns.exception.DNSException, ValueError, ArithmeticError, LookupError, NotImplementedError)


def is_signed(records: RecordSet, keys: RecordSet) -> bool:
    """Whether one of the zone's keys has a current signature over exactly these records."""
    return valid_signature(records, keys) is not None


def valid_signature(records: RecordSet, keys: RecordSet, at: float | None = None) -> Any:
    """The RRSIG that shows it, now or at that time, or None."""
    owner, zone = _name(records.name), _name(keys.name)
    if not records.data:
        return None
    rdataset = dns.rdataset.from_rdata_list(0, records.data)
    if len(rdataset) < len(
        set(records.data)
    ):  # of several CNAMEs dnspython keeps the last; we follow the first
        return None
    candidates = [(dns.dnssec.key_id(key), key) for key in keys.data[:_MAX_KEYS]]
    attempts = (
        (signature, key)
        for signature in records.signatures
        # Only text may come from a wildcard: a wildcard's alias could be replayed for any name.
        if signature.signer == zone and (records.type == rdatatype.TXT or signature.labels == len(owner) - 1)
        for tag, key in candidates
        if tag == signature.key_tag
    )
    for signature, key in islice(attempts, _MAX_ATTEMPTS):
        with suppress(*_FAILURES):
            keyring: dict[dns.name.Name, Any] = {zone: dns.rdataset.from_rdata(0, key)}
            dns.dnssec.validate_rrsig((owner, rdataset), signature, keyring, now=at)
            return signature
    return None


def digests_of(zone: str, keys: Iterable[Any]) -> tuple[Any, ...]:
    """The DS records that would vouch for these keys."""
    return tuple(dns.dnssec.make_ds(_name(zone), key, "SHA256", validating=True) for key in keys)


def keys_named_by(digests: RecordSet, keys: RecordSet) -> RecordSet:
    """The keys that the parent's DS records vouch for."""
    named = []
    for key in keys.data[:_MAX_KEYS]:
        for digest in digests.data[:_MAX_KEYS]:
            with suppress(*_FAILURES):
                if dns.dnssec.make_ds(_name(keys.name), key, digest.digest_type, validating=True) == digest:
                    named.append(key)
    return replace(keys, data=tuple(named))


def denials_of_ds(zone: str, referral: tuple[Record, ...]) -> Iterator[RecordSet]:
    """The NSEC or NSEC3 records which, if signed, show that `zone` is delegated without DNSSEC."""
    for record in [one for one in referral if one.type in (rdatatype.NSEC, rdatatype.NSEC3)][:_MAX_DENIALS]:
        is_unsigned_cut = _lists(record.data, rdatatype.NS) and not _lists(record.data, rdatatype.DS)
        if is_unsigned_cut and record.name == _denial_owner(zone, record):
            yield record_set(referral, record.name, record.type)


def _denial_owner(zone: str, record: Record) -> str | None:
    denial = record.data
    if record.type == rdatatype.NSEC:
        return zone
    if denial.algorithm != 1 or denial.iterations > _MAX_ITERATIONS:
        return None
    label = dns.dnssec.nsec3_hash(_name(zone), denial.salt, denial.iterations, denial.algorithm)
    return f"{label.lower()}.{parent(record.name)}"


def _lists(denial: Any, rdtype: int) -> bool:
    bitmap: bytes = dict(denial.windows).get(0, b"").ljust(32, b"\0")
    return bool(bitmap[rdtype // 8] & 0x80 >> rdtype % 8)


def _name(name: str) -> dns.name.Name:
    return dns.name.from_text(f"{name}.")
