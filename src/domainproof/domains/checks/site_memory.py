"""Stores the shortcuts of a pending domain's site, so that they also serve a poll from cron."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta

from domainproof.domains.model import Domain
from domainproof.net.http.validators import Validators
from domainproof.proofs.methods import METHODS
from domainproof.proofs.results import CheckResult, Code, Method, Shortcut

# However seldom polls come, a shortcut hides nothing for longer. It covers five at the default `polling.max`.
LIFETIME = timedelta(hours=12)
_ON_SITE = frozenset(method for method, spec in METHODS.items() if spec.fetches_site)


def remembered_shortcuts(domain: Domain, asked: Sequence[Method], now: datetime) -> dict[Method, Shortcut]:
    """One that has expired has no polls left."""
    if not domain.site_memory or _ON_SITE.isdisjoint(asked):
        return {}
    shortcuts = {}
    for method, stored in json.loads(domain.site_memory).items():
        host, schemes, code, pages, polls_left, until = stored
        validators = {url: Validators(*values) for url, values in pages.items()}
        polls_left = polls_left if now.timestamp() < until else 0
        shortcuts[Method(method)] = Shortcut(host, tuple(schemes), Code(code), validators, polls_left, until)
    return shortcuts


def updated_site_memory(
    domain: Domain, result: CheckResult, asked: Sequence[Method], now: datetime
) -> str | None:
    """The new value of `site_memory`. It keeps the shortcuts of methods that were not asked."""
    if result.found or domain.is_verified:
        return None
    if _ON_SITE.isdisjoint(asked):
        return domain.site_memory
    stored = json.loads(domain.site_memory or "{}")
    stored = {method: each for method, each in stored.items() if method not in asked}
    for method, shortcut in (result.shortcuts or {}).items():
        stored[method] = shortcut._replace(until=shortcut.until or int((now + LIFETIME).timestamp()))
    return json.dumps(stored, separators=(",", ":")) if stored else None
