"""Reads what a runner command printed: our JSON, JSON Lines or SARIF."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from urllib.parse import quote, quote_plus

from domainproof.errors import InvalidInputError
from domainproof.scopes.findings import ReportedFinding
from domainproof.scopes.nesting import check_breadth, decode_json
from domainproof.scopes.reports import LONGEST, MAX_FINDINGS, checked_findings
from domainproof.scopes.sarif import sarif_findings
from domainproof.text import decode_text, printable

_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a\x1e]*")  # with DOS's end mark and RFC 7464's separator
_SHORTEST_SECRET = 4  # hiding a shorter one would garble the text, and so give it away


class Redactor:
    """Hides test users' secrets, which scanners quote along with the requests that they made."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= _SHORTEST_SECRET
            for spelling in _spellings(secret)
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, "[secret]")
        return text


def read_report(printed: bytes, attackable: Sequence[str], redact: Redactor) -> list[ReportedFinding]:
    """Blocks. Returns every finding or raises InvalidInputError; nothing printed means none."""
    only_host = attackable[0] if len(attackable) == 1 else None
    every = (entry for value in _values(decode_text(printed)) for entry in _entries(value, only_host))
    entries = list(islice(every, MAX_FINDINGS + 1))
    return checked_findings([_redacted(entry, redact) for entry in entries], attackable)


def _values(text: str) -> Iterator[object]:
    at = 0
    try:
        check_breadth(text)
        while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
            value, at = decode_json(text, gap.end())
            yield value
    except ValueError as error:
        advice = " Logs belong on standard error." if isinstance(error, json.JSONDecodeError) else ""
        cause = printable(str(error))
        raise InvalidInputError(
            f"The output is not JSON or SARIF that we can read: {cause}.{advice}"
        ) from None


def _entries(value: object, only_host: str | None) -> Iterable[object]:
    if isinstance(value, dict) and "runs" in value and "findings" not in value:
        return sarif_findings(value, only_host)
    if isinstance(value, dict) and "findings" in value:
        value = value["findings"]
    return value if isinstance(value, list) else [value]


def _redacted(entry: object, redact: Redactor) -> object:
    if not isinstance(entry, dict):
        return entry
    return {
        name: redact(value) if isinstance(value, str) and name.strip().lower() in LONGEST else value
        for name, value in entry.items()
    }


def _spellings(secret: str) -> list[str]:
    in_json = [json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False)]
    return [secret, *in_json, quote(secret, safe=""), quote_plus(secret)]
