"""Reads what people type about themselves and their organization."""

import re
import unicodedata

from domainproof.errors import InvalidInputError
from domainproof.text import quoted

LONGEST_NAME = 100
LONGEST_EMAIL = 254  # RFC 5321 section 4.5.3.1.3, less the brackets

_ATOM = r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LOCAL_PART = re.compile(rf"(?=.{{1,64}}\Z){_ATOM}(\.{_ATOM})*", re.ASCII | re.IGNORECASE)
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_MAIL_DOMAIN = re.compile(rf"{_LABEL}(\.{_LABEL})*")
# Control characters, lone surrogates, line breaks, and bidirectional marks.
_FORBIDDEN_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


def read_email(text: str) -> str:
    """Return one bare address in lowercase ASCII, safe in any header, or raise InvalidInputError."""
    local_part, _, domain = text.strip().rpartition("@")
    domain = _ascii_domain(domain)
    # A mail program would decode "=?...?=" into another address.
    is_valid = _LOCAL_PART.fullmatch(local_part) and "=?" not in local_part and _MAIL_DOMAIN.fullmatch(domain)
    address = f"{local_part.lower()}@{domain}"
    if not is_valid or len(address) > LONGEST_EMAIL:
        raise InvalidInputError(f"{quoted(text)} is not an e-mail address such as name@example.com.")
    return address


def read_line(text: str, what: str, longest: int = LONGEST_NAME) -> str:
    """Return one trimmed line that is not empty. `what` starts the error message: "The name"."""
    line = text.strip()
    if not 0 < len(line) <= longest:
        raise InvalidInputError(f"{what} must have 1 to {longest} characters.")
    if _DIRECTION_OVERRIDES.search(line) or _FORBIDDEN_CATEGORIES & set(map(unicodedata.category, line)):
        raise InvalidInputError(f"{what} must be one line, without control characters.")
    return line


def _ascii_domain(domain: str) -> str:
    if len(domain) > LONGEST_EMAIL:
        return ""
    if domain.isascii():
        return domain.lower()
    import idna

    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return ""
