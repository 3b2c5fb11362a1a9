"""Entries as people type their filters and read them."""

import json
from datetime import datetime

from domainproof.actors import Author
from domainproof.clock import parse_duration, parse_time
from domainproof.errors import InvalidInputError
from domainproof.events.audit.reading import Entry
from domainproof.text import quoted

_LONGEST_VALUE = 200


def read_moment(typed: str | None, now: datetime) -> datetime | None:
    """A date or a time, or a duration that counts back from `now`."""
    if not typed:
        return None
    try:
        return now - parse_duration(typed) if typed[-1] in "smhd" else parse_time(typed)
    except ValueError:
        raise InvalidInputError(
            f"{quoted(typed)} is not a time. Write 2026-01-02, 2026-01-02T03:04Z, or 7d for a week ago."
        ) from None


def describe_author(author: Author) -> str:
    if author.type == "operator":
        sudo = f", sudo by {author.sudo_user}" if author.sudo_user else ""
        return f"operator ({author.name}{sudo})"
    if author.type == "token":
        return f"token {author.name or author.id}"
    return f"setup link {author.id}" if author.type == "setup_link" else author.name or author.id


def describe_changes(entry: Entry) -> dict[str, str]:
    """A phrase for each field, with long values clipped. What is new or gone lists only what was set."""
    before, after = entry.before or {}, entry.after or {}
    phrases = {}
    for name, value in (before | after).items():
        if name in before and name in after:
            phrases[name] = f"{_shown(name, before[name])} → {_shown(name, value)}"
        elif value:
            phrases[name] = _shown(name, value)
    return phrases


def _shown(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, "", [], {}):
        return "(none)"
    if name.endswith("_at"):
        return f"{parse_time(value):%Y-%m-%d %H:%M} UTC"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
