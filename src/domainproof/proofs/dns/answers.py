"""What one name server's reply says about one name. Records about any other name are never believed."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from domainproof.net.dns import wire
from domainproof.net.dns.authority import Target
from domainproof.net.dns.names import encode_name, is_below, is_within
from domainproof.net.dns.wire import Record, Reply
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import ServerAnswer
from domainproof.text import printable

_NOT_AUTHORITATIVE = "does not serve this zone"
_SHOWN_VALUES = 5
_KEPT_SIGNATURES = 8
_KEPT_REFERRAL_RECORDS = 100
_TOKEN = re.compile(rb"[0-9a-f]{32}")


class Kind(Enum):
    FAULT = auto()  # lame, silent or forbidden: passed over
    EMPTY = auto()
    TEXT = auto()
    ALIAS = auto()
    WILDCARD_ALIAS = auto()
    REFERRAL = auto()


class Likeness(Enum):
    """How near a TXT value is to the proof, the nearest first."""

    EXACT = auto()
    OUR_TOKEN = auto()
    OTHER_TOKEN = auto()
    UNRELATED = auto()


@dataclass(frozen=True, slots=True)
class RecordSet:
    """Records of one name and type, as a signature covers them."""

    name: str
    type: int
    data: tuple[bytes, ...]
    signatures: tuple[bytes, ...]


@dataclass(slots=True)
class Answer:
    target: Target
    name: str
    zone: str
    kind: Kind
    status: str
    onward: str = ""  # an alias's target, or the zone referred to
    likeness: Likeness = Likeness.UNRELATED
    values: tuple[str, ...] = ()  # a few, safe to show, the nearest first
    records: RecordSet | None = None
    referral: tuple[Record, ...] = ()
    validated: bool = False  # by a resolver

    @property
    def has_proof(self) -> bool:
        return self.likeness is Likeness.EXACT

    def row(self) -> ServerAnswer:
        return ServerAnswer(*self.target, self.name, self.status, self.values, self.has_proof)


def likeness(text: bytes, proof: Proof) -> Likeness:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] == ord('"'):
        text = text[1:-1].strip()
    if text == proof.txt_value.encode():
        return Likeness.EXACT
    text = text.lower()
    if proof.token.lower().encode() in text:
        return Likeness.OUR_TOKEN
    if proof.value_prefix.encode() in text or _TOKEN.fullmatch(text):
        return Likeness.OTHER_TOKEN
    return Likeness.UNRELATED


def record_set(records: tuple[Record, ...], name: str, rdtype: int) -> RecordSet:
    own = [record for record in records if record.name == name]
    covers = rdtype.to_bytes(2)
    signatures = [record.data for record in own if record.type == wire.RRSIG and record.data[:2] == covers]
    data = tuple(sorted(record.data for record in own if record.type == rdtype))
    return RecordSet(name, rdtype, data, tuple(signatures[:_KEPT_SIGNATURES]))


def authority_fault(reply: Reply, zone: str) -> str | None:
    """Why this reply does not speak for the zone, if it does not."""
    denier = None if reply.answer else reply.denying_zone
    is_lame = not reply.authoritative or (denier is not None and not is_within(denier, zone))
    return reply.fault or (_NOT_AUTHORITATIVE if is_lame else None)


def read_authority(target: Target, name: str, zone: str, outcome: Reply | str, proof: Proof) -> Answer:
    """Read a reply from one of `zone`'s own servers."""
    if isinstance(outcome, str):
        return Answer(target, name, zone, Kind.FAULT, outcome)
    if child := _referred_zone(outcome, name, zone):
        records = (*outcome.authority, *outcome.additional)[:_KEPT_REFERRAL_RECORDS]
        return Answer(target, name, zone, Kind.REFERRAL, f"delegates {child}", child, referral=records)
    if fault := authority_fault(outcome, zone):
        return Answer(target, name, zone, Kind.FAULT, fault)
    return read_records(target, name, zone, outcome, proof)


def read_records(target: Target, name: str, zone: str, reply: Reply, proof: Proof) -> Answer:
    """Read a reply whose sender is believed."""
    if reply.rcode == wire.NOERROR and (records := reply.records(name, wire.TXT)):
        texts = [wire.join_strings(record.data) for record in records]
        ranked = sorted((likeness(text, proof).value, text) for text in texts)
        answer = Answer(target, name, zone, Kind.TEXT, "answered", likeness=Likeness(ranked[0][0]))
        answer.values = tuple(printable(text) for _, text in ranked[:_SHOWN_VALUES])
        answer.records = record_set(reply.answer, name, wire.TXT) if answer.has_proof else None
        return answer
    if alias := _alias(reply, name, zone):
        onward, signed = alias
        return Answer(target, name, zone, Kind.ALIAS, f"alias of {onward}", onward, records=signed)
    return Answer(target, name, zone, Kind.EMPTY, denial_status(reply))


def denial_status(reply: Reply) -> str:
    return "no such name" if reply.rcode == wire.NXDOMAIN else "no TXT record"


def _referred_zone(reply: Reply, name: str, zone: str) -> str | None:
    """Only a referral downwards, towards the name, leads anywhere."""
    if reply.rcode != wire.NOERROR or reply.answer or reply.denying_zone is not None:
        return None
    cuts = (record.name for record in reply.authority[:_KEPT_REFERRAL_RECORDS] if record.type == wire.NS)
    return next((cut for cut in cuts if is_below(cut, zone) and is_within(name, cut)), None)


def _alias(reply: Reply, name: str, zone: str) -> tuple[str, RecordSet] | None:
    for record in reply.answer:
        if record.type == wire.DNAME and is_below(name, record.name) and is_within(record.name, zone):
            # The CNAME that comes with a DNAME is unsigned, so we work the target out ourselves.
            target = (name.removesuffix(record.name) + record.target).removesuffix(".")
            try:
                encode_name(target)
            except ValueError:
                return None
            return target, record_set(reply.answer, record.name, wire.DNAME)
    onward = reply.alias(name)
    return (onward, record_set(reply.answer, name, wire.CNAME)) if onward else None
