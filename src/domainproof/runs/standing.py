"""Whether what the gate allowed still holds. Like the gate, it judges stored checks and makes none."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from domainproof.clock import format_optional_time
from domainproof.context import Context
from domainproof.domains.model import Domain
from domainproof.domains.registry import read_domains
from domainproof.domains.wildcards.backing import Backed, provers, read_backing
from domainproof.errors import NotFoundError
from domainproof.runs.model import Run, RunDetails, Stop
from domainproof.scopes.constraints import Constraints
from domainproof.scopes.details import ScopeDetails, read_details
from domainproof.scopes.targets import Target

WINDOW_CLOSED = Stop("testing_window_closed", "The testing window closed.")
SCOPE_DELETED = Stop("scope_deleted", "The scope was deleted.")


_TIME_TO_CHECK = timedelta(minutes=5)


def cause_to_stop(tx: Connection, ctx: Context, allowed: RunDetails) -> Stop | None:
    run, now = allowed.run, ctx.clock.now()
    try:
        details = read_details(tx, run.org_id, run.scope_id)
    except NotFoundError:
        return SCOPE_DELETED
    window = details.scope.constraints.window
    if (run.window_closes_at and now >= run.window_closes_at) or (window and not window.is_open(now)):
        return WINDOW_CLOSED
    domains = {each.domain.id: each for each in attackable_domains(tx, allowed, details.targets)}
    target_ids = {target.id for target in details.targets}
    for proof in allowed.proofs:
        if proof["target_id"] and proof["target_id"] not in target_ids:
            return Stop("target_removed", f"{proof['host']} was removed from the scope.")
        if lapse := _lapse(run, proof, domains.get(proof["domain_id"])):
            return lapse
    return _narrowing(allowed.manifest, details) or _unwatched(ctx, provers(domains.values()), now)


def attackable_domains(tx: Connection, allowed: RunDetails, targets: Iterable[Target] = ()) -> list[Backed]:
    """The domains of `targets`, which may be thousands, are not read again."""
    ids = {proof["domain_id"] for proof in allowed.proofs}
    known = {target.domain.id: target.domain for target in targets if target.domain.id in ids}
    return read_backing(tx, [*known.values(), *read_domains(tx, ids - known.keys())])


def _lapse(run: Run, proof: dict[str, Any], backed: Backed | None) -> Stop | None:
    if not (backed and _is_still_verified(backed.domain, proof) and _is_still_covered(run, proof, backed)):
        return Stop("scope_verification_lost", f"{proof['host']} lost its verification.")
    if backed.domain.missing_since:
        return Stop("proof_missing", f"The proof of {backed.prover.host} is no longer published.")
    return None


def _is_still_verified(domain: Domain, evidence: dict[str, Any]) -> bool:
    # A new `verified_at` shows that it was lost and won again since anyone looked.
    return domain.is_verified and format_optional_time(domain.verified_at) == evidence["verified_at"]


def _is_still_covered(run: Run, proof: dict[str, Any], backed: Backed) -> bool:
    """True for a host on its own proof. A wildcard that the gate did not check must have been seen since."""
    wildcard = backed.wildcard
    if not wildcard:
        return not backed.is_orphaned
    if wildcard.id == proof.get("covered_by"):
        return _is_still_verified(wildcard, proof["wildcard"])
    return wildcard.confirmed_at is not None and wildcard.confirmed_at >= run.started_at


def _unwatched(ctx: Context, domains: Iterable[Domain], now: datetime) -> Stop | None:
    """A removal would go unnoticed while our disk is full or our network is down, so a run fails closed."""
    patience = timedelta() if ctx.db.is_failing_writes else _TIME_TO_CHECK
    oldest = now - ctx.settings.recheck.before_run - patience
    for domain in domains:
        if domain.watched_at is None or domain.watched_at < oldest:
            return Stop("unsupervised", f"We could not check the proof of {domain.host} in time.")
    return None


def _narrowing(manifest: dict[str, Any], details: ScopeDetails) -> Stop | None:
    """A scanner goes by its manifest, so it must not go on once that allows more than the scope does."""
    classes = details.classifications
    withdrawn = [host for host in manifest["attackable"] if classes.get(host) != "attackable"]
    withdrawn += [host for host in manifest["accessible"] if classes.get(host) == "out_of_scope"]
    if withdrawn:
        return Stop("scope_narrowed", f"{withdrawn[0]} was classified more strictly.")
    if details.scope.constraints.forbid_more_than(Constraints(**manifest["constraints"])):
        return Stop("scope_narrowed", "A path was excluded or the rate limit lowered.")
    if manifest["repository"] and manifest["repository"]["id"] != details.scope.repository_id:
        return Stop("scope_narrowed", "The repository was unlinked.")
    return None
