"""Trust anchors: the root's, or those in a file."""

import dns.exception
import dns.zonefile
from dns import rdatatype

from domainproof.errors import InvalidInputError
from domainproof.net.dns.names import name_text
from domainproof.proofs.dns.answers import RecordSet
from domainproof.proofs.dns.chains.validation import Anchors
from domainproof.proofs.dns.signatures import digests_of
from domainproof.text import printable

# KSK-2017 and KSK-2024, as IANA publishes them. Keep retired ones: old receipts need them.
ROOT_ANCHORS = """
. DS 20326 8 2 E06D44B80B8F1D39A95C0B0D7C65D08458E880409BBC683457104237C7F8EC8D
. DS 38696 8 2 683D2D0ACB8C9B712A1948B27F741219298D0A450D612C483AF444A4C0FB2B16
"""


def read_anchors(text: str) -> Anchors:
    """Read DS or DNSKEY records in the form of a zone file, such as Unbound's `root.key`."""
    try:
        rrsets = dns.zonefile.read_rrsets(text, rdclass=None, default_ttl=0)
    except (dns.exception.DNSException, ValueError) as error:
        raise InvalidInputError(
            f"The trust anchor must be DS or DNSKEY records, as in a zone file: {printable(str(error))}."
        ) from None
    digests: dict[str, tuple[object, ...]] = {}
    for rrset in rrsets:
        if rrset.rdtype not in (rdatatype.DS, rdatatype.DNSKEY):
            raise InvalidInputError(f"A trust anchor is a DS or DNSKEY record, not {rrset.rdtype.name}.")
        zone = name_text(rrset.name)
        found = tuple(rrset) if rrset.rdtype == rdatatype.DS else digests_of(zone, rrset)
        digests[zone] = digests.get(zone, ()) + found
    if not digests:
        raise InvalidInputError("The trust anchor's file holds no DS or DNSKEY record.")
    return {zone: RecordSet(zone, rdatatype.DS, data, ()) for zone, data in digests.items()}
