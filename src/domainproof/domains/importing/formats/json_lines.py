"""One JSON object on each line, as subfinder, httpx, dnsx and amass 3 write."""

import json
import re
from collections.abc import Iterable, Iterator

from domainproof.domains.importing.entries import COMMENT, Entry, HostRow, Parsed, PassedOver
from domainproof.domains.importing.formats.bounty_scope import reason_to_pass_over
from domainproof.domains.importing.formats.columns import ColumnInDoubtError
from domainproof.domains.importing.headings import heading_key
from domainproof.domains.importing.rows import Line, has_content, is_blank, is_comment
from domainproof.text import listed, quoted

_HOST_KEYS = ("host", "hostname", "fqdn", "subdomain", "domain", "url")
_OPENING = re.compile(r'\s*+\{\s*+"')
_IP_ADDRESS = re.compile(r"[0-9.]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*")


def matches(sample: list[Line]) -> bool:
    """True also below a tool's banner, or a first line that was cut."""
    texts = [text for _, text in sample if has_content(text)]
    objects = [bool(_OPENING.match(text)) for text in texts]
    return any(objects) and (objects[0] or 2 * sum(objects) >= len(objects))


def parse(lines: Iterable[Line], key: str | None) -> Iterator[Parsed]:
    """Raises InvalidInputError at the end if no object has a key for its host."""
    has_hosts = False
    for number, text in lines:
        if is_comment(text):
            yield PassedOver(number, COMMENT)
        elif is_blank(text):
            continue
        elif (fields := _fields(text)) is None:
            yield HostRow(number, None, "It is not a whole JSON object.")
        elif not (host := _host(fields) if key is None else fields.get(heading_key(key))):
            yield HostRow(number, None, "No key of this object names a host.")
        else:
            has_hosts = True
            reason = reason_to_pass_over(fields)
            yield PassedOver(number, reason) if reason else Entry(number, host)
    if not has_hosts:
        keys = listed([quoted(name) for name in (_HOST_KEYS if key is None else [key])], "or")
        raise ColumnInDoubtError(
            f"No line is a JSON object with text under {keys}.", "Name the key with --column.", [], ()
        )


def _fields(text: str) -> dict[str, str] | None:
    """Lists and nested objects are left out: they hold targets, technologies and certificates' names."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    return {heading_key(key): str(value) for key, value in record.items() if isinstance(value, str | bool)}


def _host(fields: dict[str, str]) -> str | None:
    # amass gives the name it found beside the domain it was asked about.
    if "domain" in fields and fields.get("name", "").endswith(f".{fields['domain']}"):
        return fields["name"]
    values = [fields[key] for key in _HOST_KEYS if fields.get(key)]
    # Older versions of httpx put the address under `host`.
    return min(values, key=lambda value: bool(_IP_ADDRESS.fullmatch(value)), default=None)
