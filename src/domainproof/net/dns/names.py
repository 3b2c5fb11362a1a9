"""Domain names as the DNS client holds them: lowercase text without the final dot, the root being "".

Any byte but a letter, a digit, `-`, `_` and `*` is written `\\DDD`, so a dot always separates labels and a
name is safe to show.
"""

import re
import secrets
import string
from collections.abc import Iterator

MAX_NAME_BYTES = 255
_UNUSUAL = re.compile(rb"[^a-z0-9_*-]")
_USUAL_BYTES = f"{string.ascii_letters}{string.digits}_*-".encode()
_ESCAPE = re.compile(rb"\\([0-9]{3})")
_LENGTHS = {length: bytes([length]) for length in range(1, 64)}


def decode_labels(labels: list[bytes]) -> str:
    if not b"".join(labels).translate(None, _USUAL_BYTES):
        return b".".join(labels).lower().decode()
    escaped = (_UNUSUAL.sub(lambda match: b"\\%03d" % match[0][0], label.lower()) for label in labels)
    return b".".join(escaped).decode()


def encode_name(name: str) -> bytes:
    """Raises ValueError for a name that DNS cannot carry."""
    labels = name.encode("ascii").lower().split(b".") if name else []
    if "\\" in name:
        labels = [_ESCAPE.sub(lambda match: bytes([int(match[1])]), label) for label in labels]
    wire = b""
    try:
        for label in labels:
            wire += _LENGTHS[len(label)] + label
    except KeyError:
        raise ValueError("a label is empty or too long") from None
    if len(wire) >= MAX_NAME_BYTES:
        raise ValueError("the name is too long")
    return wire + b"\0"


def parent(name: str) -> str:
    return name.partition(".")[2]


def lineage(name: str, top: str) -> Iterator[str]:
    """Yield `name` and its ancestors, up to and including `top`."""
    while is_within(name, top):
        yield name
        if not name:
            return
        name = parent(name)


def is_within(name: str, zone: str) -> bool:
    return name == zone or not zone or name.endswith(f".{zone}")


def is_below(name: str, zone: str) -> bool:
    return name != zone and is_within(name, zone)


def random_child(name: str, prefix: str = "") -> str:
    """A name directly below `name` that nobody has created and no cache holds."""
    room = max(1, MAX_NAME_BYTES - 3 - len(name))
    label = (prefix + secrets.token_hex(8))[:room]
    return f"{label}.{name}" if name else label
