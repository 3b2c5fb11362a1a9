"""What a provider asks its user for, and the checks on each answer."""

import ipaddress
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from domainproof_providers.names import canonical, is_name

MAX_FIELD_CHARACTERS = 16_384

# Returns the cleaned text, or raises ValueError with an ending for "<field> ..." that never quotes it.
Parser = Callable[[str], str]


def matching(pattern: str, expected: str) -> Parser:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"must be {expected}")
        return text

    return parse


header_safe = matching(r"[!-~]+", "one word of ASCII characters, without spaces or line breaks")


def domain_name(text: str) -> str:
    if not is_name(name := canonical(text)):
        raise ValueError("must be a name of letters, digits, hyphens, underscores and dots")
    return name


def host(text: str) -> str:
    with suppress(ValueError):
        if "%" not in text:
            return str(ipaddress.ip_address(text.removeprefix("[").removesuffix("]")))
    if not is_name(name := canonical(text)):
        raise ValueError("must be a host name or an IP address, without a scheme or a port")
    return name


def port(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,5}", text) or not 0 < int(text) < 65536:
        raise ValueError("must be a number from 1 to 65535")
    return str(int(text))


def base_url(text: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(header_safe(text))
        host(parts.hostname or "")
        if parts.scheme in ("http", "https") and parts.port != 0 and not set("@?#\\") & set(text):
            return parts.geturl().rstrip("/")
    raise ValueError("must be an http or https URL without a user name, a query or a fragment")


@dataclass(frozen=True)
class Field:
    """One key of a credentials file, one prompt, one input of a form."""

    name: str
    label: str
    help: str = ""
    secret: bool = False
    optional: bool = False
    default: str | None = None
    choices: tuple[str, ...] = ()
    multiline: bool = False
    needed_with_oauth: bool = False  # a grant does not tell us this, so a browser flow must ask for it
    parse: Parser = header_safe

    @property
    def required(self) -> bool:
        return not self.optional and self.default is None

    def clean(self, given: object) -> str | None:
        """The value to keep, or None for a blank. Raises ValueError as a `Parser` does."""
        if isinstance(given, bool) or not isinstance(given, str | int | None):
            raise ValueError("must be text")
        text = "" if given is None else str(given).strip()
        if not text:
            return self.default
        if len(text) > MAX_FIELD_CHARACTERS:
            raise ValueError(f"is longer than {MAX_FIELD_CHARACTERS:,} characters")
        text = self.parse(text)
        if self.choices and text not in self.choices:
            raise ValueError(f"must be one of {', '.join(self.choices)}")
        return text


API_TOKEN = Field("token", "API token", secret=True)


@dataclass(frozen=True)
class Credentials:
    """Checked answers. Beside an OAuth grant there are only options."""

    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    options: Mapping[str, str] = field(default_factory=dict)
