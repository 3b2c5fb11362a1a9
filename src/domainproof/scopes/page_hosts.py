"""The hosts that a page names. One linear scan and no tree, so it also sees URLs in scripts and styles."""

import contextlib
import re
from collections.abc import Iterable
from itertools import islice

from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host

MAX_HOSTS = 200
_MAX_URLS, _MAX_NAMES = 20_000, 1000
_SLASH = r"(?:\\?/|&#x2f;|&#47;|\\u002f)"  # as markup and JSON escape it
_URL = re.compile(
    rf"""(?:\b(?:https?|wss?):|(?<=["'`(=])|(?<=[0-9][wx], )){_SLASH}{{2}}([^\s/\\?#&"'`<>(),;]{{1,400}}+)""",
    re.IGNORECASE,
)
# These hosts only name XML namespaces and vocabularies; no browser loads them.
_NAMESPACES = {"www.w3.org", "schema.org", "ogp.me", "purl.org"}


def hosts_in(markup: bytes, charset: str | None) -> list[str]:
    """Blocks. The first `MAX_HOSTS`, normalized, in the page's order."""
    text = markup.decode("cp1252" if charset in ("iso-8859-1", "windows-1252") else "utf-8", errors="replace")
    authorities = (url[1] for url in islice(_URL.finditer(text), _MAX_URLS))
    names = dict.fromkeys(authority.rpartition("@")[2].partition(":")[0] for authority in authorities)
    return [host for host in usable_hosts(names) if host not in _NAMESPACES]


def usable_hosts(names: Iterable[str]) -> list[str]:
    """Pass over addresses, templates and whatever else could never be a domain."""
    hosts: dict[str, None] = {}
    for name in islice(names, _MAX_NAMES):
        with contextlib.suppress(InvalidInputError):
            hosts[normalize_host(name, "a")] = None
    return list(hosts)[:MAX_HOSTS]
