"""`policy.exclusive`: a host is verified in one organization at a time.

A host is held under its own name, whether by a proof of its own or by a wildcard's. So a wildcard
reserves none of the names below it until they are added.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from sqlalchemy import Connection, func, select

from domainproof.domains.checks.lifecycle import Check, Step, advance, polled_afresh
from domainproof.domains.model import SELECT_DOMAINS, Domain
from domainproof.domains.wildcards.showing import as_shown
from domainproof.events.types import EventType
from domainproof.proofs.results import Code
from domainproof.settings import Settings
from domainproof.store.batches import is_among, keys
from domainproof.store.database import lock_across_rows
from domainproof.store.tables.domains import domains

_LOCK = 0x6578636C75736976
_IS_HELD = domains.c.verified_at.is_not(None)
_REASON = (
    "The proof is in place, but another organization holds this host, and only one may. It moves here once "
    "that organization's proof is removed, or it removes the domain."
)


def holders_before(tx: Connection, claimant: Domain) -> list[Domain]:
    """The domains of other organizations that have the earlier right to its host."""
    return _before(claimant, _holders(tx, [claimant.host])[claimant.host])


def later_holders(tx: Connection) -> list[Domain]:
    """All but the first of each host that several hold, which they can from before the policy was set."""
    shared = select(domains.c.host).where(_IS_HELD).group_by(domains.c.host).having(func.count() > 1)
    return [domain for holders in _holders(tx, tx.scalars(shared)).values() for domain in holders[1:]]


def keep_exclusive(tx: Connection, settings: Settings, now: datetime, steps: list[Step]) -> list[Step]:
    """Replace each step that would grant or confirm a host which another organization holds."""
    if not settings.policy.exclusive:
        return steps
    hits = {step.before.id: step for step in steps if step.evidence and step.evidence.result.found}
    if not hits:
        return steps
    if not all(step.before.is_verified for step in hits.values()):
        lock_across_rows(tx, _LOCK)  # or two winners would each see that nobody holds the host
    holders = _holders(tx, (step.before.host for step in hits.values()))

    def settled(step: Step) -> Step:
        domain = step.before
        if step.evidence is None or domain.id not in hits:
            return step
        if earlier := _before(domain, holders[domain.host]):
            return _refused(step, step.evidence, as_shown(tx, earlier[0]), settings, now)
        if not domain.is_verified:
            holders[domain.host].append(step.domain)
        return step

    return list(map(settled, steps))


def _refused(step: Step, hit: Check, holder: Domain, settings: Settings, now: datetime) -> Step:
    domain = step.before
    is_holder_confirmed = holder.has_proof_in_place
    if domain.covered_by and not is_holder_confirmed:
        return step
    result = replace(hit.result, code=Code.CLAIMED_ELSEWHERE, reason=_REASON)
    refused = advance(domain, replace(hit, result=result, is_final=is_holder_confirmed), settings, now)
    if refused.event is EventType.DOMAIN_POLLING_STOPPED:  # its owner has done all that can be done
        return refused._replace(
            changes=refused.changes | {"next_check_at": now + settings.polling.max}, event=None
        )
    if step.changes.get("covered_by") and not domain.is_verified and domain.failure_code != result.code:
        # A cover is granted without a check, so the holder has had none yet. The poll sees to that.
        return refused._replace(changes=refused.changes | polled_afresh(now, first_poll=now), event=None)
    return refused


def _holders(tx: Connection, hosts: Iterable[str]) -> dict[str, list[Domain]]:
    """By host, whoever was verified first in front."""
    query = SELECT_DOMAINS.where(is_among(domains.c.host, "hosts"), _IS_HELD)
    holders = defaultdict(list)
    for row in tx.execute(query.order_by(domains.c.verified_at, domains.c.id), {"hosts": keys(hosts)}):
        holders[row.host].append(Domain._make(row))
    return holders


def _before(claimant: Domain, holders: Sequence[Domain]) -> list[Domain]:
    return list(takewhile(lambda holder: holder.id != claimant.id, holders))
