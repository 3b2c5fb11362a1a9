"""`doctor`: checks the installation."""

import asyncio

import typer

from domainproof.cli import exit_status
from domainproof.cli.identity import become_owner_of
from domainproof.cli.options import GLOBAL, JsonOption, command_group
from domainproof.cli.rendering.output import print_json, print_prose, styled
from domainproof.logs import configure_logging
from domainproof.maintenance.diagnosis import Diagnosis
from domainproof.maintenance.doctor import Report, examine
from domainproof.settings.loading import PartialSettings, load_partial_settings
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
    loaded = load_partial_settings(GLOBAL.config)
    configure_logging("error", loaded.settings.log_format)
    become_owner_of(loaded.settings.data_dir)
    report = asyncio.run(_gather(loaded, is_quiet=json))
    errors = [diagnosis.error for _, diagnosis in report if diagnosis.error]
    if json:
        checks = [{"name": n, "status": f.status, "detail": f.detail, "remedy": f.remedy} for n, f in report]
        print_json({"ok": not errors, "checks": checks})
    else:
        warnings = sum(diagnosis.status == "warning" for _, diagnosis in report)
        print(f"\n{counted(len(errors), 'failure')}, {counted(warnings, 'warning')}.")
    raise typer.Exit(max(map(exit_status, errors), default=0))


async def _gather(loaded: PartialSettings, *, is_quiet: bool) -> Report:
    report = []
    async for name, diagnosis in examine(loaded):
        report.append((name, diagnosis))
        if not is_quiet:
            _print_diagnosis(name, diagnosis)
    return report


def _print_diagnosis(name: str, diagnosis: Diagnosis) -> None:
    status = styled(f"{diagnosis.status:8}", _COLOURS[diagnosis.status])
    print(f"{status} {name:13} {printable(diagnosis.detail, 2000)}", flush=True)
    if diagnosis.remedy:
        print_prose(f"To mend: {printable(diagnosis.remedy, 2000)}", _INDENT)
