"""`doctor`: checks the installation."""

import asyncio

import typer

from domainproof.cli import exit_status
from domainproof.cli.identity import become_owner_of
from domainproof.cli.options import GLOBAL, JsonOption, command_group
from domainproof.cli.output import print_json, print_prose, styled
from domainproof.logs import configure_logging
from domainproof.maintenance.doctor import Report, examine
from domainproof.maintenance.findings import Finding
from domainproof.settings.loading import Salvage, salvage_settings
from domainproof.text import counted, printable

app = command_group()

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}
_INDENT = " " * 23


@app.command()
def doctor(json: JsonOption = False) -> None:
    """Check the settings, files, key, database, DNS, connections, mail and runner. Changes nothing.

    Exits 0 unless a check fails: 1 if a provider or the mail server refused, 2 if the settings or
    files need you, 3 if the database is not available.
    """
    salvage = salvage_settings(GLOBAL.config)
    configure_logging("error", salvage.settings.log_format)
    become_owner_of(salvage.settings.data_dir)
    report = asyncio.run(_gather(salvage, is_quiet=json))
    errors = [finding.error for _, finding in report if finding.error]
    if json:
        checks = [{"name": n, "status": f.status, "detail": f.detail, "remedy": f.remedy} for n, f in report]
        print_json({"ok": not errors, "checks": checks})
    else:
        warnings = sum(finding.status == "warning" for _, finding in report)
        print(f"\n{counted(len(errors), 'failure')}, {counted(warnings, 'warning')}.")
    raise typer.Exit(max(map(exit_status, errors), default=0))


async def _gather(salvage: Salvage, *, is_quiet: bool) -> Report:
    report = []
    async for name, finding in examine(salvage):
        report.append((name, finding))
        if not is_quiet:
            _print_finding(name, finding)
    return report


def _print_finding(name: str, finding: Finding) -> None:
    status = styled(f"{finding.status:8}", _COLOURS[finding.status])
    print(f"{status} {name:13} {printable(finding.detail, 2000)}", flush=True)
    if finding.remedy:
        print_prose(f"To mend: {printable(finding.remedy, 2000)}", _INDENT)
