"""DNS messages (RFC 1035): building queries, and reading replies at a bounded cost.

dnspython's general parser costs several times a whole poll, so this one reads only what checks need.
"""

import struct
from typing import NamedTuple

from domainproof.net.dns.names import MAX_NAME_BYTES, decode_labels, encode_name

A, NS, CNAME, SOA, MX, TXT, AAAA, SRV, DNAME = 1, 2, 5, 6, 15, 16, 28, 33, 39
DS, RRSIG, NSEC, DNSKEY, NSEC3, HTTPS, CAA = 43, 46, 47, 48, 50, 65, 257
NOERROR, FORMERR, SERVFAIL, NXDOMAIN, NOTIMP, REFUSED, YXDOMAIN = range(7)
OVERLONG = "has a DNAME record that makes the name too long"

MAX_RECORDS = 1000
_MAX_NAME_WORK = 50_000  # bytes and pointers of all names in a message, which compression can multiply
_HEADER_BYTES = 12
_AA, _TC, _RD, _RA, _AD, _CD = 0x400, 0x200, 0x100, 0x80, 0x20, 0x10
_HEADER = struct.Struct("!xxHHHHH")
_RECORD = struct.Struct("!HHIH")
_ADDRESS_BYTES = {A: 4, AAAA: 16}
_NAME_TYPES = (NS, CNAME, DNAME)
_FAULTS = {
    FORMERR: "rejected the query",
    SERVFAIL: "reported a failure",
    REFUSED: "refused to answer",
    YXDOMAIN: OVERLONG,
}


class Style(NamedTuple):
    """What surrounds the question in a query."""

    header: bytes
    edns: bytes


def _style(flags: int, *, signatures: bool = False) -> Style:
    # 1232 bytes pass any IPv6 path unfragmented, and fragments are easier to forge.
    edns = struct.pack("!xHHxxHxx", 41, 1232, 0x8000 if signatures else 0)
    return Style(struct.pack("!HHHHH", flags, 1, 0, 0, 1), edns)


DIRECT = _style(0)
DIRECT_SIGNED = _style(0, signatures=True)
RECURSIVE = _style(_RD | _AD)
RECURSIVE_SIGNED = _style(_RD | _AD, signatures=True)
RECURSIVE_UNCHECKED = _style(_RD | _CD)


class MalformedReplyError(ValueError):
    pass


class Record(NamedTuple):
    name: str
    type: int
    ttl: int
    data: bytes  # uncompressed for the types that have a target
    target: str = ""  # of NS, CNAME and DNAME


class Reply(NamedTuple):
    flags: int
    answer: tuple[Record, ...] = ()
    # The other sections are read only where there is no answer: they explain a denial or a referral.
    authority: tuple[Record, ...] = ()
    additional: tuple[Record, ...] = ()

    @property
    def rcode(self) -> int:
        return self.flags & 15

    @property
    def authoritative(self) -> bool:
        return bool(self.flags & _AA)

    @property
    def is_denial(self) -> bool:
        """An authoritative "no such name" or "no such record"."""
        return self.flags & (_AA | 15) in (_AA, _AA | NXDOMAIN) and not self.answer

    @property
    def recursive(self) -> bool:
        return bool(self.flags & _RA)

    @property
    def validated(self) -> bool:
        return bool(self.flags & _AD)

    @property
    def fault(self) -> str | None:
        """What the server did, if it neither answered nor denied the name."""
        rcode = self.flags & 15
        return None if rcode in (NOERROR, NXDOMAIN) else _FAULTS.get(rcode, f"sent error {rcode}")

    @property
    def weight(self) -> int:
        """Roughly the bytes of memory that its records take."""
        return sum(len(record.data) + 50 for record in (*self.answer, *self.authority, *self.additional))

    @property
    def denying_zone(self) -> str | None:
        """The zone that says there is no such record."""
        return next((record.name for record in self.authority if record.type == SOA), None)

    def records(self, name: str, rdtype: int) -> list[Record]:
        return [record for record in self.answer if record.type == rdtype and record.name == name]

    def alias(self, name: str) -> str | None:
        for record in self.answer:
            if record.type == CNAME and record.name == name:
                return record.target
        return None


def encode_question(name: str, rdtype: int) -> bytes:
    return encode_name(name) + rdtype.to_bytes(2) + b"\0\1"


def without_edns(style: Style) -> Style:
    return Style(style.header[:-1] + b"\0", b"")


def is_truncated(wire: bytes) -> bool:
    return bool(wire[2] << 8 & _TC)


def is_reply_to(question: bytes, wire: bytes) -> bool:
    """The caller has matched the id. Errors may come without the question; answers and denials may not."""
    if len(wire) < _HEADER_BYTES or wire[2] & 0xF8 != 0x80 or wire[4]:
        return False
    if wire[5] == 0:
        return is_truncated(wire) or wire[3] & 15 not in (NOERROR, NXDOMAIN)
    echo = wire[_HEADER_BYTES : _HEADER_BYTES + len(question)]
    return wire[5] == 1 and (echo == question or echo[:-4].lower() + echo[-4:] == question)


def parse_reply(question: bytes, wire: bytes, *, skim: bool = False) -> Reply:
    """Read a message that passed `is_reply_to`. Raises only MalformedReplyError.

    With `skim`, an authoritative "no" is taken from the header alone.
    """
    flags, questions, answers, authorities, additionals = _HEADER.unpack_from(wire)
    if not questions or (skim and not answers and flags & _AA):
        return Reply(flags)
    if answers + authorities + additionals > MAX_RECORDS:
        raise MalformedReplyError("too many records")
    reader = _Reader(wire, _HEADER_BYTES + len(question))
    try:
        if answers:
            return Reply(flags, reader.section(answers))
        return Reply(flags, (), reader.section(authorities), reader.section(additionals))
    except (IndexError, struct.error):
        raise MalformedReplyError("the message ends early") from None


def join_strings(data: bytes) -> bytes:
    """The text of one TXT record."""
    parts, position = [], 0
    while position < len(data):
        end = position + 1 + data[position]
        parts.append(data[position + 1 : end])
        position = end
    return b"".join(parts)


class _Reader:
    __slots__ = ("_names", "_position", "_wire", "_work")

    def __init__(self, wire: bytes, position: int) -> None:
        self._wire = wire
        self._position = position
        self._names: dict[bytes, str] = {}  # by the two bytes of a pointer
        self._work = 0

    def section(self, count: int) -> tuple[Record, ...]:
        wire, records = self._wire, []
        for _ in range(count):
            name, start = self._name(self._position)
            rdtype, rdclass, ttl, length = _RECORD.unpack_from(wire, start)
            start += _RECORD.size
            end = self._position = start + length
            if end > len(wire):
                raise MalformedReplyError("the message ends early")
            if rdclass == 1:
                records.append(Record(name, rdtype, 0 if ttl >> 31 else ttl, *self._data(rdtype, start, end)))
        return tuple(records)

    def _data(self, rdtype: int, start: int, end: int) -> tuple[bytes, str]:
        if rdtype in _NAME_TYPES:
            target, stop = self._name(start)
            if stop == end:
                return encode_name(target), target
        elif rdtype == TXT:
            stop = start
            while stop < end:
                stop += self._wire[stop] + 1
            if stop == end:
                return self._wire[start:end], ""
        elif _ADDRESS_BYTES.get(rdtype, end - start) == end - start:
            return self._wire[start:end], ""
        raise MalformedReplyError("a record does not fit its length")

    def _name(self, start: int) -> tuple[str, int]:
        if self._wire[start] < 0xC0:
            return self._spell(start)
        pointer = self._wire[start : start + 2]
        if pointer not in self._names:
            self._names[pointer] = self._spell(start)[0]
        return self._names[pointer], start + 2

    def _spell(self, position: int) -> tuple[str, int]:
        wire, labels, size, end, earliest = self._wire, [], 1, 0, position
        while length := wire[position]:
            if length >= 0xC0:
                self._work += 1
                end = end or position + 2
                position = (length & 0x3F) << 8 | wire[position + 1]
                if position >= earliest:
                    raise MalformedReplyError("a name points forward")
                earliest = position
            else:
                size += length + 1
                if length > 63 or size > MAX_NAME_BYTES:
                    raise MalformedReplyError("a name is too long")
                labels.append(wire[position + 1 : position + 1 + length])
                position += length + 1
        self._work += size
        if self._work > _MAX_NAME_WORK:
            raise MalformedReplyError("too many long names")
        return decode_labels(labels), end or position + 1
