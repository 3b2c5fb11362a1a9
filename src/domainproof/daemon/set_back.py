"""Brings forward the tasks that a clock which was set back has left in the future.

Checks and deliveries have chores of their own for this. A scope's schedule follows the calendar, and stays.
"""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Column, Connection, select, update

from domainproof.context import Context
from domainproof.queue.lanes import Chore
from domainproof.runs.gate import next_review
from domainproof.scopes import discovery
from domainproof.store.tables.accounts import outbox
from domainproof.store.tables.connections import connections, our_records, publications
from domainproof.store.tables.runs import runs
from domainproof.store.tables.scopes import targets

_SLACK = timedelta(minutes=1)

# A task's due time; and a time of its row, with the latest that a true clock could have put there.
_Rule = tuple[Column[Any], Column[Any], datetime]


def set_back_chore(ctx: Context) -> Chore:
    async def run() -> None:
        for rule in await ctx.db.read(_broken_rules, ctx):
            await ctx.db.write(_bring_forward, ctx.clock.now(), rule)

    return Chore("far-off tasks", timedelta(minutes=1), run)


def _broken_rules(tx: Connection, ctx: Context) -> list[_Rule]:
    now = ctx.clock.now()
    rules: list[_Rule] = [
        (publications.c.due_at, publications.c.since, now),
        (our_records.c.withdraw_at, our_records.c.removed_at, now),
        (outbox.c.due_at, outbox.c.created_at, now),
        (connections.c.backlog_due_at, connections.c.backlog_due_at, now),
        (runs.c.review_at, runs.c.review_at, next_review(ctx.settings, now)),
        (targets.c.discover_at, targets.c.discover_at, now + 2 * discovery.EVERY),
    ]
    return [rule for rule in rules if tx.scalar(select(rule[0]).where(*_breaks(rule)).limit(1))]


def _bring_forward(tx: Connection, now: datetime, rule: _Rule) -> None:
    due, witness, _ = rule
    tx.execute(update(due.table).where(*_breaks(rule)).values({due.name: now, witness.name: now}))


def _breaks(rule: _Rule) -> tuple[Any, ...]:
    due, witness, latest = rule
    return due > latest + _SLACK, witness > latest + _SLACK
