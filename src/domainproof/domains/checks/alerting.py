"""Which changes of a domain someone must be told of. Each is a line crossed, so it is told once."""

from datetime import timedelta

from domainproof.domains.checks.lifecycle import Step
from domainproof.domains.model import Domain
from domainproof.events.alerts import Cause
from domainproof.events.types import EventType

UNCONFIRMED_TOO_LONG = timedelta(days=1)
OUTAGE_TOO_LONG = timedelta(hours=1)

_CAUSES = {
    EventType.DOMAIN_PROOF_MISSING: Cause.PROOF_MISSING,
    EventType.DOMAIN_PROOF_RESTORED: Cause.RESTORED,
    EventType.DOMAIN_VERIFICATION_LOST: Cause.LOST,
}


def cause_for_alert(step: Step) -> Cause | None:
    before = step.before
    if step.event in _CAUSES:
        return _CAUSES[step.event]
    if not (before.confirmed_at or before.outage_since):
        return None  # nearly every poll
    after = step.domain
    if after.has_proof_in_place:
        was_lost = before.confirmed_at and not before.is_verified
        return Cause.RESTORED if was_lost or _is_long_unconfirmed(before) else None
    if _is_long_unconfirmed(after) and not _is_long_unconfirmed(before):
        return Cause.UNCONFIRMED
    return Cause.OUTAGE if _is_in_long_outage(after) and not _is_in_long_outage(before) else None


def _is_long_unconfirmed(domain: Domain) -> bool:
    return not domain.missing_since and (domain.failing_for or timedelta()) >= UNCONFIRMED_TOO_LONG


def _is_in_long_outage(domain: Domain) -> bool:
    since, until = domain.outage_since, domain.last_checked_at
    return since is not None and until is not None and until - since > OUTAGE_TOO_LONG
