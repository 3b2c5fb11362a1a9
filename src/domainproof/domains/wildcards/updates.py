"""The stored task of bringing a wildcard's hosts in line with it. It is queued with the change itself."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, insert

from domainproof.domains.model import Domain
from domainproof.ids import new_id
from domainproof.store.tables.domains import cover_updates


def queue_cover_updates(tx: Connection, now: datetime, wildcards: Sequence[Domain]) -> None:
    """Always a new task: one that is under way has passed some of the hosts already."""
    if wildcards:
        tasks = [
            {"id": new_id("cov"), "org_id": each.org_id, "base": each.base, "after_id": "", "due_at": now}
            for each in wildcards
        ]
        tx.execute(insert(cover_updates), tasks)
