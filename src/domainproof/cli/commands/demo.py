"""`demo`: see it work without a domain."""

import asyncio
import sys
from typing import Annotated

import typer

from domainproof.cli.options import command_group
from domainproof.cli.rendering.output import print_prose
from domainproof.logs import configure_logging

app = command_group()


@app.command()
def demo(
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="The console's port. Default: a free one.", show_default=False),
    ] = 0,
) -> None:
    """Watch a domain get verified, then break and mend its record in the console.

    It needs no network, reads no settings and keeps nothing.
    """
    # Imported late, so that `demo --help` answers quickly.
    from domainproof.demo.running import run_demo
    from domainproof.demo.seal import seal_process

    configure_logging("error")
    seal_process()
    asyncio.run(run_demo(port, _say))


def _say(text: str) -> None:
    for line in text.split("\n"):
        words = line.lstrip()
        print_prose(words, indent=line.removesuffix(words))
    sys.stdout.flush()
