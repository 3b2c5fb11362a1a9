"""The doctor's checks of the operator's DNS script. It is not run, since that would change a zone."""

import stat
from pathlib import Path

from sqlalchemy import Connection, select

from domainproof.errors import InvalidInputError
from domainproof.maintenance.diagnosis import Diagnosis, failed, ok, skipped, warning
from domainproof.processes.process import check_command
from domainproof.settings import ScriptSettings
from domainproof.store.tables.organizations import organizations
from domainproof.text import counted, listed


def check_script(tx: Connection, script: ScriptSettings) -> Diagnosis:
    if not script.command:
        return skipped("script.command is not set, so no script publishes records.")
    try:
        check_command(script.command)
    except InvalidInputError as error:
        return failed(error, "Correct script.command, or make the program executable for the service's user.")
    if Path(script.command[0]).stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        return warning("Others than its owner can change the program of script.command.", "chmod go-w it.")
    allowed = {org_id for org_id, zones in script.zones.items() if zones}
    known = set(tx.scalars(select(organizations.c.id).where(organizations.c.id.in_(allowed))))
    mend = "In script.zones, give zones to the ids that `domainproof org list` shows."
    if unknown := sorted(allowed - known):
        return warning(f"script.zones names {listed(unknown)}, but there is no such organization.", mend)
    if not allowed:
        return warning("No organization may use the script.", mend)
    return ok(
        f"{counted(len(allowed), 'organization')} may use the script. It is executable, and was not run."
    )
