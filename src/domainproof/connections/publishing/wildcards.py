"""Hosts that are added together with their wildcard must not each get a record before it is verified."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from domainproof.connections.publishing.publications import Publication, find_publication
from domainproof.domains.model import Domain
from domainproof.domains.wildcards.covers import reaching, wildcards_above

LOOK_AGAIN = timedelta(minutes=2)
_LONGEST_WAIT = timedelta(hours=1)


def awaits_wildcard(tx: Connection, now: datetime, domain: Domain, task: Publication) -> bool:
    if task.stage != "automatic" or now - task.since >= _LONGEST_WAIT:
        return False
    wildcards = reaching(domain, wildcards_above(tx, [domain], lock=False))
    return any(each.has_proof_in_place or _may_be_published(tx, each) for each in wildcards)


def _may_be_published(tx: Connection, wildcard: Domain) -> bool:
    task = find_publication(tx, wildcard.id)
    return not (wildcard.confirmed_at or (task and task.refusals))
