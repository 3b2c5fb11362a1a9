"""Options that several commands share."""

import re
import shlex
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from domainproof.clock import parse_duration

DEFAULT_WAIT = "10m"


@dataclass
class GlobalOptions:
    config: Path | None = None
    org: str | None = None  # unless it is the default one


GLOBAL = GlobalOptions()


def command_group(summary: str | None = None) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)


def command_line(arguments: str) -> str:
    """A command to suggest. Without this one's settings and organization, it would act on other domains."""
    config = f" --config {shlex.quote(str(GLOBAL.config))}" if GLOBAL.config else ""
    org = f" --org {shlex.quote(GLOBAL.org)}" if GLOBAL.org else ""
    return f"domainproof{config} {arguments}{org}"


def _note_org(parameter: typer.CallbackParam, name: str) -> str:
    GLOBAL.org = None if name == parameter.default else name
    return name


def read_duration(text: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def with_default_wait(arguments: list[str]) -> list[str]:
    """Give a bare `--wait` its time, since Typer has no options whose value is optional."""
    filled = list(arguments)
    for position, argument in enumerate(arguments):
        if argument == "--":
            break
        following = "".join(arguments[position + 1 : position + 2])
        if argument == "--wait" and not re.fullmatch(r"[0-9]+(\.[0-9]+)?[0-9A-Za-z]*", following):
            filled[position] = f"--wait={DEFAULT_WAIT}"
    return filled


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OrgOption = Annotated[
    str, typer.Option("--org", metavar="NAME", help="The organization.", callback=_note_org)
]
# For commands that act on no single organization, so that a script can give every command the same options.
IgnoredOrgOption = Annotated[str, typer.Option("--org", hidden=True)]
_HOST = typer.Argument(metavar="HOST", help="A host name, or a URL on it.")
HostArgument = Annotated[str, _HOST]
HostsArgument = Annotated[list[str], _HOST]
OptionalHostsArgument = Annotated[list[str] | None, _HOST]
MethodOption = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        metavar="dns|file|meta",
        help="Check only this way. May be repeated.",
        autocompletion=lambda: ["dns", "file", "meta"],
    ),
]
WaitOption = Annotated[
    timedelta | None,
    typer.Option(
        "--wait",
        metavar="[TIME]",
        parser=read_duration,
        help=f"Keep checking until verified, for at most TIME (default {DEFAULT_WAIT}).",
    ),
]
