"""When waiting alerts are told: soon, yet late enough that many failures make few messages."""

import json
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, exists, func, insert, select

from domainproof.settings import RecheckSettings
from domainproof.store.tables.alerts import alerts
from domainproof.store.tables.domains import domains
from domainproof.store.tables.installation import installation

QUIET = timedelta(seconds=5)
LONGEST_BURST = timedelta(minutes=5)
# Re-checks are spread out, so the domains of one wiped zone fail over hours.
PROMPT_ROUNDS = 6  # in a row; then each waits for PAUSE, until an hour has passed without one
PAUSE = timedelta(minutes=30)
_CALM = timedelta(hours=1)
_ROUNDS = "alert_rounds"


def is_time_to_tell(tx: Connection, recheck: RecheckSettings, now: datetime, *, wait_for_more: bool) -> bool:
    ends = (select(end(alerts.c.created_at)).scalar_subquery() for end in (func.min, func.max))
    oldest, newest = tx.execute(select(*ends)).one()
    if oldest is None:
        return False
    rounds, since_last = _rounds(tx, now)
    if rounds >= PROMPT_ROUNDS and since_last < min(PAUSE, recheck.grace / 10):
        return False
    if not wait_for_more or abs(now - oldest) >= LONGEST_BURST:
        return True
    unfinished = exists().where(domains.c.status == "verified", domains.c.next_check_at <= newest)
    return abs(now - newest) >= QUIET and not (recheck.enabled and tx.scalar(select(unfinished)))


def note_round(tx: Connection, now: datetime) -> None:
    value = json.dumps([_rounds(tx, now)[0] + 1, now.isoformat()])
    tx.execute(delete(installation).where(installation.c.name == _ROUNDS))
    tx.execute(insert(installation).values(name=_ROUNDS, value=value))


def _rounds(tx: Connection, now: datetime) -> tuple[int, timedelta]:
    """How many rounds have been told since the last calm, and how long ago the last was."""
    if stored := tx.scalar(select(installation.c.value).where(installation.c.name == _ROUNDS)):
        rounds, last = json.loads(stored)
        if (since_last := abs(now - datetime.fromisoformat(last))) < _CALM:  # the clock may be set back
            return rounds, since_last
    return 0, _CALM
