"""Remembers the name servers that lacked the proof while another had it, or may have had it.

Such a server still counts once it is silent. Otherwise a removed proof would return whenever only a stale
server answers.
"""

import json
from datetime import datetime, timedelta

from domainproof.domains.model import Domain
from domainproof.net.dns.delegation import ServerAddress
from domainproof.proofs.results import ServerVotes


def dissenters(domain: Domain, max_age: timedelta, now: datetime) -> dict[ServerAddress, datetime]:
    """Each with the time at which it last lacked the proof."""
    if not domain.dissenting_servers:
        return {}
    stored = json.loads(domain.dissenting_servers)
    times = {ServerAddress(server, address): datetime.fromisoformat(at) for server, address, at in stored}
    return {source: at for source, at in times.items() if now - at < max_age}


def updated_dissent(domain: Domain, votes: ServerVotes, max_age: timedelta, now: datetime) -> str | None:
    """The new value of `dissenting_servers`."""
    if votes.lacking and not votes.having and not votes.silent:
        return None  # all agree that there is no proof
    before = dissenters(domain, max_age, now)
    after = {source: at for source, at in before.items() if source not in votes.having}
    # A silent server can hold a stale proof only if there has been one.
    if votes.having or domain.is_verified or before:
        after |= dict.fromkeys(votes.lacking, now)
    return json.dumps([(*source, at.isoformat()) for source, at in sorted(after.items())]) if after else None
