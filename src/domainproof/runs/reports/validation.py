"""Judges the findings that a scanner reports, over the API or from a command alike."""

import contextlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence

from domainproof.errors import InvalidInputError, TooLargeError
from domainproof.proofs.hosts import normalize_host
from domainproof.runs.findings import MAX_DESCRIPTION, ReportedFinding
from domainproof.runs.model import SEVERITIES, Severity
from domainproof.scopes.editing import NOT_TEXT
from domainproof.text import listed, quoted

MAX_FINDINGS = 10_000
MAX_REPORT_BYTES = 16 * 2**20
_LONGEST = {"title": 500, "location": 2000, "description": MAX_DESCRIPTION}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m")
_PORT = re.compile(r":[0-9]{1,5}(?=$|[/?#])")
_SEVERITY_NAMES: dict[str, Severity] = {name: name for name in SEVERITIES} | {
    "informational": "info",
    "moderate": "medium",
}


def severity_named(typed: object) -> object:
    """Our name for a severity as scanners spell it. Anything else is returned as it is."""
    return _SEVERITY_NAMES.get(typed.strip().lower(), typed) if isinstance(typed, str) else typed


def checked_findings(
    entries: Sequence[object], attackable: Collection[str], redact: Callable[[str], str] = str
) -> list[ReportedFinding]:
    """Blocks. One bad entry refuses them all, with an InvalidInputError that gives its number."""
    if len(entries) > MAX_FINDINGS:
        raise TooLargeError(f"A run may report at most {MAX_FINDINGS:,} findings.")
    checked, allowed = [], set(attackable)
    for number, entry in enumerate(entries, 1):
        try:
            checked.append(_checked(entry, allowed, redact))
        except InvalidInputError as error:
            raise InvalidInputError(f"Finding {number}: {error.message}", code=error.code) from None
    return checked


def _checked(entry: object, attackable: Collection[str], redact: Callable[[str], str]) -> ReportedFinding:
    if not isinstance(entry, dict):
        raise InvalidInputError("It is not a JSON object.")
    fields = {name.strip().lower(): value for name, value in entry.items()}
    fields.setdefault("location", fields.get("url") if isinstance(fields.get("url"), str) else None)
    host, title, severity = _text(fields, "host"), _text(fields, "title", redact), _text(fields, "severity")
    if not (host and title and severity):
        raise InvalidInputError("It needs a host, a title and a severity.")
    if severity.lower() not in _SEVERITY_NAMES:
        shown = quoted(redact(severity))
        raise InvalidInputError(f"{shown} is not a severity: use {listed(SEVERITIES, 'or')}.")
    return ReportedFinding(
        _allowed_host(host, attackable, redact),
        " ".join(title.split()),
        _SEVERITY_NAMES[severity.lower()],
        _text(fields, "location", redact),
        _text(fields, "description", redact),
    )


def _allowed_host(typed: str, attackable: Collection[str], redact: Callable[[str], str]) -> str:
    """A proof covers its host on every port."""
    with contextlib.suppress(InvalidInputError):
        host = typed if typed in attackable else normalize_host(_PORT.sub("", typed, count=1), "a")
        if host in attackable:
            return host
    raise InvalidInputError(
        f"{quoted(redact(typed))} is not attackable in this run's manifest.", code="finding_out_of_scope"
    )


def _text(fields: Mapping[str, object], name: str, redact: Callable[[str], str] = str) -> str | None:
    """Scanners quote what they saw, so long text is clipped and binary is marked, not refused."""
    value = fields.get(name)
    if value is None:
        return None
    if not isinstance(value, str):
        raise InvalidInputError(f"Its {name} is not a string.")
    text = NOT_TEXT.sub("\ufffd", redact(_COLOUR_CODE.sub("", value)).rstrip("\0").strip())
    longest = _LONGEST.get(name, len(text))
    return (text if len(text) <= longest else f"{text[: longest - 3]}...") or None
