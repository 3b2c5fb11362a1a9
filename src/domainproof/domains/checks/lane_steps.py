"""What the lanes of checks share: running one in the background, and storing its result."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection, update

from domainproof.context import Context
from domainproof.domains.checks.checking import OnStep, press_claim
from domainproof.domains.checks.exclusive import keep_exclusive
from domainproof.domains.checks.gathering import run_check
from domainproof.domains.checks.lifecycle import Check, Step, Trigger, advance
from domainproof.domains.checks.recording import record_steps
from domainproof.domains.model import SELECT_DOMAINS, Domain
from domainproof.domains.wildcards.covers import with_covers
from domainproof.net.priority import PRIORITY, Priority
from domainproof.proofs.results import Code, Method
from domainproof.settings import Settings
from domainproof.store.batches import is_among, keys
from domainproof.store.tables.domains import domains

Checked = tuple[Domain, Check]

_LOCK_FREE_DOMAINS = SELECT_DOMAINS.where(is_among(domains.c.id, "ids")).with_for_update(
    skip_locked=True, key_share=True
)
# A named check and a lost verification both move `polling_since`.
_standing = attrgetter("status", "polling_since")
_dns_question = attrgetter("adopted_txt_host", "adopted_txt_value", "dissenting_servers")
_DROP_POLLS = update(domains).where(is_among(domains.c.id, "ids")).values(lease_id=None, leased_until=None)
# A poll that began before one of these changed would undo the change.
_BUILT_UPON = frozenset(("history_length", "next_check_at", "dissenting_servers"))


async def check_in_background(
    ctx: Context,
    domain: Domain,
    methods: Sequence[Method],
    trigger: Trigger,
    on_step: OnStep,
    *,
    diagnose: bool = False,
) -> Check:
    was_silent = domain.failure_code == Code.NAMESERVERS_UNREACHABLE
    PRIORITY.set(Priority.LOW if was_silent else Priority.BACKGROUND)
    check = await run_check(ctx, domain, methods, trigger, diagnose=diagnose)
    await press_claim(ctx, domain, check, on_step)
    return check


def settle(tx: Connection, settings: Settings, now: datetime, steps: list[Step]) -> list[Step]:
    """Amend steps, all of verified domains or all of pending ones, by what other domains hold."""
    # A wildcard takes over pending hosts by itself, but for those that another organization held then.
    if any(s.before.is_verified or s.before.failure_code == Code.CLAIMED_ELSEWHERE for s in steps):
        steps = with_covers(tx, settings, now, steps)
    return keep_exclusive(tx, settings, now, steps)


def record_extra(
    tx: Connection, settings: Settings, now: datetime, checked: Sequence[Checked]
) -> tuple[list[Step], set[str]]:
    """Store checks of pending domains that were made without the domain's lease, unless they are outdated.

    Also return the ids of domains that another transaction holds, whose checks are to be made again.
    Waiting for those could deadlock, since the caller has locked its own queue's rows first.
    """
    ids = keys(domain.id for domain, _ in checked)
    current = {row.id: Domain._make(row) for row in tx.execute(_LOCK_FREE_DOMAINS, {"ids": ids})}
    steps = [
        advance(current[before.id], check, settings, now)
        for before, check in checked
        if before.id in current and _still_applies(check, before, current[before.id])
    ]
    steps = settle(tx, settings, now, steps)
    for step in steps:
        if "status" not in step.changes:  # a later miss would outdate a named check that is under way
            step.changes.pop("last_checked_at", None)
    record_steps(tx, now, steps)
    if changed := keys(step.before.id for step in steps if not _BUILT_UPON.isdisjoint(step.changes)):
        tx.execute(_DROP_POLLS, {"ids": changed})
    return steps, ids.keys() - current.keys()


def announce(steps: Sequence[Step], on_step: OnStep) -> None:
    for step in steps:
        if step.event:
            on_step(step)


def _still_applies(check: Check, before: Domain, current: Domain) -> bool:
    if _standing(before) != _standing(current):
        return False
    return Method.DNS not in check.methods or _dns_question(before) == _dns_question(current)
