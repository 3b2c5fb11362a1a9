"""Turns a SARIF 2.1.0 log into findings. Section numbers are those of the OASIS standard."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from domainproof.errors import InvalidInputError
from domainproof.scopes.runs import SEVERITIES
from domainproof.text import quoted

_LEVELS = {"error": "high", "warning": "medium", "note": "low", "none": "info"}
_SCORES = ((9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low"), (0.0, "info"))  # the CVSS bands
_NO_FAULT = ("pass", "notApplicable")
_PLACEHOLDER = re.compile(r"\{([0-9]{1,3})\}")


def sarif_findings(log: dict[str, Any], only_host: str | None) -> Iterator[dict[str, Any]]:
    """A result that names no host is for `only_host`, if the run has just one. Raises InvalidInputError."""
    if not isinstance(log["runs"], list):
        raise InvalidInputError("The SARIF log's runs are not a list.")
    for run in log["runs"]:
        # Section 3.14.23: no list at all means that the tool did not get as far as looking.
        if not isinstance(results := _at(run, "results"), list):
            raise InvalidInputError("A run in the SARIF log has no list of results.")
        rules = _rules_by_id(run)
        for result in results:
            if _at(result, "kind") not in _NO_FAULT and _at(result, "baselineState") != "absent":
                yield _finding(run, result, _rule(run, rules, result), only_host)


def _finding(run: object, result: object, rule: object, only_host: str | None) -> dict[str, Any]:
    message = _message(result, rule)
    name = _text(rule, "shortDescription", "text") or _text(rule, "name") or _text(result, "ruleId")
    places = [place for place in _places(run, result) if place]
    hosts = [host for host in map(_host_of, places) if host]
    host = _text(result, "properties", "host") or next(iter(hosts), only_host)
    if not host:
        raise InvalidInputError(
            f"The SARIF result {quoted(name or message or '')} names no host, and the run has several. "
            "Give it a URL as its location, or set its properties.host."
        )
    return {
        "host": host,
        "title": name or (message or "").strip().partition("\n")[0],
        "severity": _severity(result, rule),
        "location": next(iter(places), None),
        "description": message,
    }


def _rules_by_id(run: object) -> dict[str | None, object]:
    components = [*_list(run, "tool", "extensions"), _at(run, "tool", "driver")]
    return {_text(rule, "id"): rule for component in components for rule in _list(component, "rules")}


def _rule(run: object, rules: dict[str | None, object], result: object) -> object:
    if rule_id := _text(result, "ruleId") or _text(result, "rule", "id"):
        return rules.get(rule_id)
    index = _at(result, "ruleIndex")
    return _at(run, "tool", "driver", "rules", _at(result, "rule", "index") if index is None else index)


def _message(result: object, rule: object) -> str | None:
    """Section 3.11: the text itself or the id of one of the rule's, with numbered arguments."""
    text = _text(result, "message", "text") or _text(result, "message", "markdown")
    text = text or _text(rule, "messageStrings", _text(result, "message", "id"), "text")
    if not text or not _list(result, "message", "arguments"):
        return text

    def argument(found: re.Match[str]) -> str:
        return (_text(result, "message", "arguments", int(found[1])) or found[0])[:2000]

    return _PLACEHOLDER.sub(argument, text[:20_000], count=20)


def _severity(result: object, rule: object) -> str:
    for holder in (result, rule):
        score = str(_at(holder, "properties", "security-severity")).strip().lower()
        if score in SEVERITIES:
            return score
        if re.fullmatch(r"[0-9]{1,2}(\.[0-9]+)?", score):
            return next(name for lowest, name in _SCORES if float(score) >= lowest)
    # Section 3.27.10 gives these defaults.
    is_failure = _at(result, "kind") in (None, "fail")
    default = (_text(rule, "defaultConfiguration", "level") or "warning") if is_failure else "none"
    level = _text(result, "level") or default
    return _LEVELS.get(level.lower(), level)


def _places(run: object, result: object) -> Iterator[str | None]:
    for location in _list(result, "locations"):
        yield _uri(run, _at(location, "physicalLocation", "artifactLocation"))
    yield _text(result, "webRequest", "target")
    yield _uri(run, _at(result, "analysisTarget"))


def _uri(run: object, artifact: object) -> str | None:
    if not _text(artifact, "uri"):
        artifact = _at(run, "artifacts", _at(artifact, "index"), "location")
    uri, base = _text(artifact, "uri"), _text(run, "originalUriBaseIds", _text(artifact, "uriBaseId"), "uri")
    return urljoin(base, uri) if uri and base and _host_of(base) and not _host_of(uri) else uri


def _host_of(uri: str) -> str | None:
    try:
        parts = urlsplit(uri.strip())
    except ValueError:
        raise InvalidInputError(f"The SARIF location {quoted(uri)} is not a URI.") from None
    return None if parts.scheme == "file" else parts.hostname


def _at(value: object, *path: object) -> object:
    """Follow names and indexes as far as they lead; None where the log has another shape."""
    for step in path:
        if isinstance(value, dict) and isinstance(step, str):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def _text(value: object, *path: object) -> str | None:
    found = _at(value, *path)
    return found if isinstance(found, str) and found else None


def _list(value: object, *path: object) -> list[object]:
    found = _at(value, *path)
    return found if isinstance(found, list) else []
