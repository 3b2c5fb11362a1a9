"""When a target's last check speaks against a run. The gate and every view of a scope ask here."""

from datetime import datetime

from domainproof.domains.model import Domain
from domainproof.domains.policy import rests_on_disabled_method
from domainproof.proofs.results import Code, Outcome, outcome_of
from domainproof.settings import Settings


def is_proof_gone(domain: Domain) -> bool:
    code = domain.failure_code
    return bool(domain.missing_since or (code and outcome_of(Code(code)) is Outcome.ABSENT))


def is_in_doubt(domain: Domain, settings: Settings, now: datetime) -> bool:
    """Whether the gate refuses this verified domain, unless a new check goes better than the last."""
    is_recent = domain.confirmed_at and domain.confirmed_at >= now - settings.recheck.before_run
    return (
        is_proof_gone(domain)
        or rests_on_disabled_method(domain, settings)
        or bool(domain.failure_code and not is_recent)
    )
