"""What a cell or line of a host list holds: hosts, attempts at one, or a heading."""

import re
from enum import IntEnum

from domainproof.errors import InvalidInputError
from domainproof.net.suffixes import has_listed_suffix
from domainproof.proofs.hosts import normalize_host

_GAP = r",;|\s\u3001\uff0c\uff1b"
_ONE_WORD = re.compile(f'[^{_GAP}"]+')
_GAPS_AND_WORDS = re.compile(f"([{_GAP}]*+)([^{_GAP}]+|$)")
_BULLET = re.compile(r"^ *+(?:[-*\u2022]|[0-9]{1,7}[.)])[ \t]+", re.MULTILINE)
_END_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|//\s).*")
_DOTTED = re.compile(r"[.\u3002\uff0e\uff61][^\W\d]|://|::|[0-9]\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]")
_PATH = re.compile(r"[^:/]/")
_RESERVED_ENDINGS = (".test", ".example", ".invalid", ".localhost")  # RFC 2606

_HOST_WORD = "(?:sub)?(?:domaine?|domein|dom[ií]nio|domänen?)|host|fqdn|url|(?:web ?)?site|webseite|homepage"
_HOST_HEADING = re.compile(f"(?:{_HOST_WORD})(?: ?name)?s?")
_NOTE_HEADING = re.compile(
    r"\b(?:note|comment|remark|description|contact|e ?mail|registrar|name ?server|points to)s?\b|^content$"
)


class Heading(IntEnum):
    """How surely a heading announces hosts."""

    NOTES = 0  # and other columns that name someone else's hosts
    OTHER = 1
    MENTIONS_HOSTS = 2
    NAMES_HOSTS = 3


def heading_key(text: str) -> str:
    """`Domain_Name:` and `domain name` are one heading."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold())) or text


def judge_heading(text: str) -> Heading:
    key = heading_key(text)
    if _HOST_HEADING.fullmatch(key):
        return Heading.NAMES_HOSTS
    if _NOTE_HEADING.search(key):
        return Heading.NOTES
    return Heading.MENTIONS_HOSTS if any(map(_HOST_HEADING.fullmatch, key.split())) else Heading.OTHER


def is_attempt(text: str) -> bool:
    """True for one word that was plausibly meant as a host, valid or not."""
    return bool(_DOTTED.search(text)) and len(text.split(maxsplit=1)) == 1


def host_in(text: str) -> str | None:
    if not _DOTTED.search(text):
        return None
    try:
        return normalize_host(text)
    except InvalidInputError:
        return None


def has_known_ending(host: str) -> bool:
    """Tells a host from `logo.png` or `jane.doe`."""
    return host.endswith(_RESERVED_ENDINGS) or has_listed_suffix(host)


def split_entries(cell: str) -> list[str]:
    """Split a cell into the things that should each be a host.

    A phrase stays whole, so `exa mple.com` is one bad entry and never the host `mple.com`.
    """
    if _ONE_WORD.fullmatch(cell):
        return [cell]
    cell = _BULLET.sub("", _END_COMMENT.sub("", cell.replace('"', " ")))
    entries: list[list[str]] = []
    for gap, word in _GAPS_AND_WORDS.findall(cell):
        if word and entries and _continues(entries[-1], gap, word):
            entries[-1].append(gap + word)
        elif word:
            entries.append([word])
    return ["".join(entry) for entry in entries]


def _continues(entry: list[str], gap: str, word: str) -> bool:
    if "\n" in gap or "\t" in gap:
        return False
    first = entry[0][:2048]
    if first.count(":") == 2 and "@" in word and len(gap) == 1:
        return True  # a password with a separator in it; only a whole URL has it hidden in the refusal
    if _PATH.search(first) and len(gap) == 1 and not first.endswith("/"):
        return _continues_url(first, gap, word)
    return gap.isspace() and not (len(entry) == 1 and is_attempt(first) and is_attempt(word))


def _continues_url(url: str, gap: str, word: str) -> bool:
    """Paths and queries hold commas, semicolons and spaces of their own."""
    if word.lower().startswith(("http://", "https://")):
        return False
    if "?" in url and not gap.isspace():
        return True
    host = host_in(word)
    return not (host and has_known_ending(host))
