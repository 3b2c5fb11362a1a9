import struct
from contextlib import suppress
from dataclasses import replace

import dns.name
import dns.rdata
import dns.rrset
import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519
from dns import rdatatype
from hypothesis import given
from hypothesis import strategies as st

from domainproof.net.dns.names import encode_name
from domainproof.net.dns.wire import Record
from domainproof.proofs.dns.answers import RecordSet
from domainproof.proofs.dns.signatures import denials_of_ds, is_signed, keys_named_by

PRIVATE_KEY = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(32))
KEY = dns.dnssec.make_dnskey(PRIVATE_KEY.public_key(), "ED25519")
KEYS = RecordSet("shop.test", rdatatype.DNSKEY, (KEY,), ())


def text(value):
    return dns.rdata.from_text("IN", "TXT", value)


def readable(rdtype, *blobs):
    """The rest make a whole reply malformed, and never get this far."""
    rdatas = []
    for blob in blobs:
        with suppress(dns.exception.DNSException):
            rdatas.append(dns.rdata.from_wire("IN", rdtype, blob, 0, len(blob)))
    return tuple(rdatas)


def signed(name, rdtype, value, signer="shop.test."):
    rrset = dns.rrset.from_text(f"{name}.", 60, "IN", rdtype, value)
    signature = dns.dnssec.sign(rrset, PRIVATE_KEY, dns.name.from_text(signer), KEY, 0, 2**31 - 1)
    return RecordSet(name, rrset.rdtype, (rrset[0],), (signature,))


def test_a_signature_covers_exactly_its_name_records_and_zone():
    records = signed("a.shop.test", "TXT", "one")
    assert is_signed(records, KEYS)
    assert not is_signed(replace(records, name="b.shop.test"), KEYS)
    assert not is_signed(replace(records, data=(*records.data, text("two"))), KEYS)
    assert not is_signed(replace(records, data=(*records.data, text('""'))), KEYS)
    assert not is_signed(replace(records, signatures=()), KEYS)
    assert not is_signed(signed("a.shop.test", "TXT", "one", signer="test."), KEYS)


def test_a_forged_alias_cannot_ride_on_a_signed_one():
    records = signed("a.shop.test", "CNAME", "real.test.")
    forged = dns.rdata.from_text("IN", "CNAME", "forged.test.")
    assert is_signed(records, KEYS)
    assert not is_signed(replace(records, data=(forged, *records.data)), KEYS)


@pytest.mark.parametrize(("rdtype", "accepted"), [("TXT", True), ("CNAME", False)])
def test_a_wildcard_may_supply_text_but_no_alias(rdtype, accepted):
    expanded = replace(signed("*.shop.test", rdtype, "edge.test."), name="a.shop.test")
    assert is_signed(expanded, KEYS) is accepted


@pytest.mark.parametrize(("types", "shown"), [("NS NSEC", True), ("NS DS NSEC", False), ("TXT NSEC", False)])
def test_only_a_cut_without_ds_is_an_unsigned_delegation(types, shown):
    record = Record("a.shop.test", rdatatype.NSEC, 60, dns.rdata.from_text("IN", "NSEC", f"b. {types}"))
    assert bool(list(denials_of_ds("a.shop.test", (record,)))) is shown
    assert not list(denials_of_ds("b.shop.test", (record,)))


blobs = st.sampled_from([0, 1, 3, 32, 57, 64, 96, 114, 260]).flatmap(
    lambda n: st.binary(min_size=n, max_size=n)
)


@given(st.sampled_from([0, 1, 3, 5, 7, 8, 10, 12, 13, 14, 15, 16, 253]), blobs, blobs)
def test_nonsense_never_raises(algorithm, key, blob):
    key = struct.pack("!HBB", 257, 3, algorithm) + key
    tag = dns.dnssec.key_id(dns.rdata.from_wire("IN", "DNSKEY", key, 0, len(key))) if len(key) > 6 else 0
    head = struct.pack("!HBBIIIH", rdatatype.TXT, algorithm, 3, 60, 2**31 - 1, 0, tag) + encode_name(
        "shop.test"
    )
    keys = replace(KEYS, data=readable("DNSKEY", key, blob))
    signatures = readable("RRSIG", head + blob, blob)
    assert not is_signed(RecordSet("a.shop.test", rdatatype.TXT, (text("a"),), signatures), keys)
    assert not keys_named_by(RecordSet("shop.test", rdatatype.DS, readable("DS", blob), ()), keys).data
    denials = tuple(Record("x.shop.test", rdatatype.NSEC3, 60, data) for data in readable("NSEC3", blob))
    assert not list(denials_of_ds("a.shop.test", denials))
