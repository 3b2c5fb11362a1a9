"""Scopes, written for people."""

from datetime import datetime
from typing import Annotated

import typer

from domainproof.cli.rendering.output import print_prose, print_table, relative_time, styled
from domainproof.domains.model import Domain
from domainproof.scopes.details import ScopeDetails
from domainproof.scopes.model import Schedule

ScopeArgument = Annotated[str, typer.Argument(metavar="SCOPE_ID", show_default=False)]


def print_scope(details: ScopeDetails, now: datetime) -> None:
    scope, constraints, obstacle = details.scope, details.scope.constraints, details.obstacle(now)
    readiness = styled("not ready", "yellow") if obstacle else styled("ready", "green")
    print(f"{styled(scope.label, bold=True)}: {readiness}")
    if obstacle:
        print_prose(obstacle.message, "  ")
    rate = constraints.rate_limit_rps
    facts = [
        ("Id", scope.id),
        ("Scan type", scope.scan_type),
        ("Repository", details.repository and details.repository.full_name),
        ("Window", constraints.window or "any time"),
        ("Rate limit", f"{rate:g} requests a second" if rate else "none"),
        ("Excluded paths", ", ".join(constraints.excluded_paths)),
        ("Schedule", _schedule_text(scope.schedule, now)),
        ("Documents", ", ".join(document.filename for document in details.documents)),
    ]
    print()
    print_table([fact for fact in facts if fact[1]], indent="  ")
    targets = [(target.domain.host, _target_status(target.domain), target.id) for target in details.targets]
    specs = [(spec.filename, "API specification", spec.id) for spec in details.api_specs]
    if targets or specs:
        print()
        print_table([*targets, *specs], ("Target", "Status", "Id"), indent="  ")
    if details.surfaces:
        print()
        rows = [(surface.host, surface.source, surface.classification) for surface in details.surfaces]
        print_table(rows, ("Attack surface", "Source", "Classification"), indent="  ")


def _target_status(domain: Domain) -> str:
    return f"{domain.status}, alias of {domain.alias_of}" if domain.alias_of else domain.status


def _schedule_text(schedule: Schedule, now: datetime) -> str | None:
    state = f"next {relative_time(schedule.next_run_at, now)}" if schedule.next_run_at else "off"
    reach = ", verified targets only" if schedule.only_verified else ""
    return schedule.cron and f"{schedule.cron} ({schedule.timezone}), {state}{reach}"
