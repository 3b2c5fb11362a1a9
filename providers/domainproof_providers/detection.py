"""Recognizing a DNS provider by a zone's name servers.

The result is a hint: vanity name servers hide a provider, and some providers share their servers.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from domainproof_providers.installed import provider_ids

_CACHED_SETS = 4096
# In the data file `*` stands for part of one label, or for whole labels at the start, and `#` for a digit.
_WILDCARDS = {"*": "[a-z0-9-]+", "#": "[0-9]"}


@dataclass(frozen=True)
class KnownProvider:
    """What helps a person add a record by hand."""

    id: str
    display_name: str
    console_url: str | None = None
    record_name: Literal["relative", "full", "unknown"] = "unknown"  # the form that its console wants
    name_field: str | None = None  # what its console calls that input
    shared_with: tuple[str, ...] = ()  # providers whose customers get these same name servers
    dns_menu: str | None = None  # the way to a zone's records in its console
    obstacle: Literal["no_api", "whole_zone"] | None = None  # why it can have no adapter


@dataclass(frozen=True)
class Detection:
    provider: str  # the one with most name servers; the first by id in a tie
    display_name: str
    others: tuple[str, ...]  # further candidates, likeliest first; also those who share these servers
    mixed: bool  # some name servers are another provider's or unknown, and need the record as well

    @property
    def adapters(self) -> tuple[str, ...]:
        """The installed adapters that are worth trying, in order."""
        installed = provider_ids()
        return tuple(each for each in (self.provider, *self.others) if each in installed)


class _Table(NamedTuple):
    known: dict[str, KnownProvider]
    by_parent: dict[str, str]  # nearly every pattern is "*.<parent>", which needs no matching
    by_pattern: list[tuple[re.Pattern[str], str]]


def detect(nameservers: Iterable[str]) -> Detection | None:
    """Name the provider of a zone, whatever the order, case or final dots of its name servers."""
    return _detect(frozenset(name.lower().removesuffix(".") for name in nameservers))


def describe(provider_id: str) -> KnownProvider | None:
    return _table().known.get(provider_id)


@lru_cache(_CACHED_SETS)
def _detect(nameservers: frozenset[str]) -> Detection | None:
    owners = Counter(map(_owner, nameservers))
    ranked = sorted(filter(None, owners), key=lambda owner: (-owners[owner], owner))
    if not ranked:
        return None
    known = _table().known
    sharers = [sharer for owner in ranked for sharer in known[owner].shared_with]
    provider, *others = dict.fromkeys(ranked + sharers)
    return Detection(provider, known[provider].display_name, tuple(others), len(owners) > 1)


def _owner(nameserver: str) -> str | None:
    table = _table()
    parent = nameserver
    while parent := parent.partition(".")[2]:
        if parent in table.by_parent:
            return table.by_parent[parent]
    return next((owner for pattern, owner in table.by_pattern if pattern.fullmatch(nameserver)), None)


@cache
def _table() -> _Table:
    entries = tomllib.loads(Path(__file__).with_name("nameservers.toml").read_text(encoding="utf-8"))
    table = _Table({}, {}, [])
    for provider_id, entry in entries.items():
        for pattern in entry.pop("servers"):
            if re.fullmatch(r"\*\.[^*#]+", pattern):
                table.by_parent[pattern.removeprefix("*.")] = provider_id
            else:
                table.by_pattern.append((re.compile(_regex(pattern)), provider_id))
        entry["shared_with"] = tuple(entry.get("shared_with", ()))
        table.known[provider_id] = KnownProvider(provider_id, entry.pop("name"), **entry)
    return table


def _regex(pattern: str) -> str:
    start = r".+\." if pattern.startswith("*.") else ""
    return start + "".join(_WILDCARDS.get(char) or re.escape(char) for char in pattern.removeprefix("*."))
