"""Judges the findings that a scanner reports, over the API or from a command alike."""

import re
from collections.abc import Collection, Mapping, Sequence

from domainproof.errors import InvalidInputError, TooLargeError
from domainproof.proofs.hosts import normalize_host
from domainproof.scopes.editing import NOT_TEXT
from domainproof.scopes.findings import ReportedFinding
from domainproof.scopes.runs import SEVERITIES, Severity
from domainproof.text import listed, quoted

MAX_FINDINGS = 10_000
MAX_REPORT_BYTES = 16 * 2**20
LONGEST = {"title": 500, "location": 2000, "description": 20_000}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m")
_SEVERITY_NAMES: dict[str, Severity] = {name: name for name in SEVERITIES} | {
    "informational": "info",
    "moderate": "medium",
}


def checked_findings(entries: Sequence[object], attackable: Collection[str]) -> list[ReportedFinding]:
    """Blocks. One bad entry refuses them all, with an InvalidInputError that gives its number."""
    if len(entries) > MAX_FINDINGS:
        raise TooLargeError(f"A run may report at most {MAX_FINDINGS:,} findings.")
    checked, allowed = [], set(attackable)
    for number, entry in enumerate(entries, 1):
        try:
            checked.append(_checked(entry, allowed))
        except InvalidInputError as error:
            raise InvalidInputError(f"Finding {number}: {error.message}", code=error.code) from None
    return checked


def _checked(entry: object, attackable: Collection[str]) -> ReportedFinding:
    if not isinstance(entry, dict):
        raise InvalidInputError("It is not a JSON object.")
    fields = {name.strip().lower(): value for name, value in entry.items()}
    host, title, severity = (_text(fields, name) for name in ("host", "title", "severity"))
    if not (host and title and severity):
        raise InvalidInputError("It needs a host, a title and a severity.")
    if severity.lower() not in _SEVERITY_NAMES:
        raise InvalidInputError(f"{quoted(severity)} is not a severity: use {listed(SEVERITIES, 'or')}.")
    return ReportedFinding(
        _allowed_host(host, attackable),
        " ".join(title.split()),
        _SEVERITY_NAMES[severity.lower()],
        _text(fields, "location"),
        _text(fields, "description"),
    )


def _allowed_host(typed: str, attackable: Collection[str]) -> str:
    try:
        host = typed if typed in attackable else normalize_host(typed, "a")
    except InvalidInputError as error:
        raise InvalidInputError(error.message, code="finding_out_of_scope") from None
    if host not in attackable:
        raise InvalidInputError(
            f"{host} is not attackable in this run's manifest.", code="finding_out_of_scope"
        )
    return host


def _text(fields: Mapping[str, object], name: str) -> str | None:
    """Scanners quote what they saw, so long text is clipped and binary is marked, not refused."""
    value = fields.get(name)
    if value is None:
        return None
    if not isinstance(value, str):
        raise InvalidInputError(f"Its {name} is not a string.")
    text = NOT_TEXT.sub("\ufffd", _COLOUR_CODE.sub("", value).rstrip("\0").strip())
    longest = LONGEST.get(name, len(text))
    return (text if len(text) <= longest else f"{text[: longest - 3]}...") or None
