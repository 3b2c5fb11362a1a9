"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from domainproof.cli.identity import as_owner_of
from domainproof.cli.options import GLOBAL, JsonOption, command_group
from domainproof.cli.rendering.output import print_json, print_prose
from domainproof.cli.session import open_input, prepare
from domainproof.clock import format_time
from domainproof.errors import InvalidInputError
from domainproof.maintenance.archive import Summary
from domainproof.maintenance.backup import back_up, new_backup_file
from domainproof.maintenance.restore import restore
from domainproof.settings import load_settings
from domainproof.store.vault import Keys, parse_keys
from domainproof.text import counted

app = command_group()

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", show_default=False)]
_LONGEST_KEY_FILE = 1 << 20


@app.command()
def backup(
    file: FileArgument,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier backup in FILE.")] = False,
    json: JsonOption = False,
) -> None:
    """Write the whole database into one file. The daemon may keep running. The key is left out."""
    if str(file) == "-":
        raise InvalidInputError("Name a file: a backup is not written to stdout.")
    settings = load_settings(GLOBAL.config)
    # Under sudo, the file is opened as root and the database as the service's user.
    with new_backup_file(file, replace=force) as output, as_owner_of(settings.data_dir):
        summary = back_up(settings, output)
    if json:
        print_json({"file": str(file), "key_file": str(settings.key_path), **_totals(summary)})
        return
    print(f"Backed up {_contents(summary)} to {file}.")
    print_prose(
        f"The key is not in the backup. Keep a copy of {settings.key_path} in another place: "
        "DNS connections, webhooks and test users cannot be restored without it."
    )


@app.command("restore")
def restore_(
    file: FileArgument,
    key_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The key of the installation that made the backup.")
    ] = None,
    without_key: Annotated[
        bool, typer.Option("--without-key", help="Drop whatever no key opens, and restore the rest.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a database that is not empty. A copy of it is kept.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Fill the database from a backup, which may come from SQLite or PostgreSQL. Stop the daemon first."""
    keys = _read_keys(key_file) if key_file else {}
    with open_input(file) as source:
        header, summary, kept, dropped = restore(
            prepare(), source, keys, force=force, without_key=without_key
        )
    if json:
        facts = {"created_at": format_time(header.created_at), "kept": kept and str(kept), "dropped": dropped}
        print_json(facts | _totals(summary))
        return
    print(f"Restored {_contents(summary)}, as of {header.created_at:%Y-%m-%d %H:%M:%S %Z}.")
    if kept:
        print(f"What was there before is kept in {kept}.")
    for table, count in dropped.items():
        print(f"Dropped {counted(count, 'row')} of {table.replace('_', ' ')}, for lack of the key.")


def _read_keys(path: Path) -> Keys:
    with open_input(path) as file:
        return parse_keys(file.read(_LONGEST_KEY_FILE), path)


def _totals(summary: Summary) -> dict[str, int]:
    counts = {table: summary.rows.get(table, 0) for table in ("organizations", "domains")}
    return counts | {"secrets": sum(summary.secrets.values())}


def _contents(summary: Summary) -> str:
    totals = _totals(summary)
    return f"{counted(totals['domains'], 'domain')} of {counted(totals['organizations'], 'organization')}"
