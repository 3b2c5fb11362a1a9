"""`check`: one look, without a database."""

from typing import Annotated

import typer

from domainproof.cli.options import (
    GLOBAL,
    HostArgument,
    IgnoredOrgOption,
    JsonOption,
    MethodOption,
    command_group,
)
from domainproof.cli.rendering.evidence import print_evidence, print_reason
from domainproof.cli.rendering.output import print_json, styled
from domainproof.proofs import standalone
from domainproof.settings import load_settings

app = command_group()


@app.command()
def check(
    host: HostArgument,
    token: Annotated[str, typer.Option(help="The token, or the whole TXT value.", show_default=False)],
    method: MethodOption = None,
    json: JsonOption = False,
    org: IgnoredOrgOption = "",
) -> None:
    """Look for a token on a host once, and show the evidence. Exits 1 unless it is found."""
    result = standalone.check(host, token, method=method, settings=load_settings(GLOBAL.config))
    if json:
        print_json(result.to_json())
    else:
        print(f"{result.method}: {styled(result.outcome, 'green' if result.found else 'yellow')}")
        print_reason(result.code, result.reason)
        print_evidence(result.evidence.to_json())
    if not result.found:
        raise typer.Exit(1)
