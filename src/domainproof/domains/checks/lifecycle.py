"""How a check changes a domain. Pure: the same rules serve polls, re-checks and named checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from domainproof.domains.checks.schedule import backoff, jittered, next_poll
from domainproof.domains.model import Domain
from domainproof.events.types import EventType
from domainproof.proofs.results import CheckResult, Code, Depth, Method, Outcome, closeness
from domainproof.settings import RecheckSettings, Settings

_UNSEEN_BY_A_CHEAP_POLL = (Code.TXT_MISPLACED, Code.TXT_PROPAGATING)


@dataclass(slots=True)
class Check:
    """A result, and the circumstances that decide what follows from it."""

    result: CheckResult
    started_at: datetime
    methods: Sequence[Method]
    depth: Depth
    named: bool = False  # a person or the API asked for this domain
    decisive: bool = False  # a run is about to start, so an absence gets no grace
    online: bool = True  # our own network and resolver worked
    recalled: bool = False  # it used remembered name servers, which must not prolong their stay


class Step(NamedTuple):
    domain: Domain
    event: EventType | None = None


def advance(domain: Domain, check: Check, settings: Settings, now: datetime) -> Step:
    if check.result.found:
        step = _confirm(domain, check, settings, now)
    elif domain.is_verified:
        step = _fail_recheck(domain, check, settings, now)
    else:
        step = _miss_poll(domain, check, settings, now)
    after = step.domain
    visible = (after.status, after.method, after.failure_code, after.missing_since)
    changed = step.event or visible != (
        domain.status,
        domain.method,
        domain.failure_code,
        domain.missing_since,
    )
    after = after._replace(last_checked_at=check.started_at, updated_at=now if changed else after.updated_at)
    return Step(after, step.event)


def keeps_diagnosis(code: str | None, method: str | None, check: Check) -> bool:
    """Does a stored failure stand, because this background check could not have improved on it?"""
    if code is None or check.named or check.result.found:
        return False
    cheap = check.depth is Depth.POLL
    if cheap and code == check.result.code:
        return True
    unseen = method not in check.methods or (cheap and code in _UNSEEN_BY_A_CHEAP_POLL)
    return unseen and closeness(Code(code)) < closeness(check.result.code)


def _confirm(domain: Domain, check: Check, settings: Settings, now: datetime) -> Step:
    confirmed = _without_watch(domain)._replace(
        status="verified",
        method=check.result.method.value,
        scheme=check.result.scheme,
        verified_at=domain.verified_at or now,
        confirmed_at=check.started_at,
        failure_code=None,
        failure_reason=None,
        failure_method=None,
        next_check_at=now + jittered(settings.recheck.interval),
    )
    return Step(confirmed, None if domain.is_verified else EventType.DOMAIN_VERIFIED)


def _miss_poll(domain: Domain, check: Check, settings: Settings, now: datetime) -> Step:
    polling = settings.polling
    if not keeps_diagnosis(domain.failure_code, domain.failure_method, check):
        domain = _with_failure(domain, check.result)
    if check.named:
        return Step(_polled_afresh(domain, settings, now))
    if domain.next_check_at is None:
        return Step(domain)
    misses = domain.misses + 1
    if not is_last_poll(domain.polling_since, settings, check.started_at):
        due = next_poll(polling, domain.polling_since, misses, now)
        return Step(domain._replace(misses=misses, next_check_at=due))
    if not check.online:
        return Step(domain._replace(misses=misses, next_check_at=now + backoff(polling, misses)))
    return Step(domain._replace(misses=misses, next_check_at=None), EventType.DOMAIN_POLLING_STOPPED)


def is_last_poll(polling_since: datetime, settings: Settings, now: datetime) -> bool:
    return now - polling_since >= settings.polling.give_up_after


def _fail_recheck(domain: Domain, check: Check, settings: Settings, now: datetime) -> Step:
    recheck = settings.recheck
    retry = min(backoff(settings.polling, domain.misses), jittered(recheck.interval))
    after = _with_failure(domain, check.result)._replace(misses=domain.misses + 1, next_check_at=now + retry)
    if not check.online:
        return Step(after)

    watched = _watched_since_last_check(domain, check, recheck)
    failing_for = timedelta() if domain.failing_for is None else domain.failing_for + watched
    missing_for = None if domain.missing_for is None else domain.missing_for + watched
    absent = check.result.outcome is Outcome.ABSENT
    stale = now - (domain.confirmed_at or now) >= recheck.max_age

    if (absent and (check.decisive or (missing_for or timedelta()) >= recheck.grace)) or (
        stale and failing_for >= recheck.grace
    ):
        lost = after._replace(status="pending", method=None, scheme=None, verified_at=None)
        return Step(_polled_afresh(lost, settings, now), EventType.DOMAIN_VERIFICATION_LOST)
    after = after._replace(failing_for=failing_for, missing_for=missing_for)
    if absent and missing_for is None:
        return Step(
            after._replace(missing_since=now, missing_for=timedelta()), EventType.DOMAIN_PROOF_MISSING
        )
    return Step(after)


def _watched_since_last_check(domain: Domain, check: Check, recheck: RecheckSettings) -> timedelta:
    """A long gap is downtime, an old backup or a clock jump, and must not use up an owner's grace."""
    gap = check.started_at - (domain.last_checked_at or check.started_at)
    return min(max(gap, timedelta()), max(recheck.grace / 3, timedelta(hours=1)))


def _with_failure(domain: Domain, result: CheckResult) -> Domain:
    return domain._replace(
        failure_code=str(result.code), failure_reason=result.reason, failure_method=result.method.value
    )


def _without_watch(domain: Domain) -> Domain:
    return domain._replace(misses=0, missing_since=None, missing_for=None, failing_for=None)


def _polled_afresh(domain: Domain, settings: Settings, now: datetime) -> Domain:
    due = next_poll(settings.polling, now, 0, now)
    return _without_watch(domain)._replace(polling_since=now, next_check_at=due)
