"""`login-link`: a way into the console."""

from typing import Annotated

import typer

from domainproof.accounts.organizations import DEFAULT_ORGANIZATION
from domainproof.accounts.sign_in.login_links import LINK_LIFETIME, create_login_link
from domainproof.actors import Actor
from domainproof.cli.journal import refuse_journal
from domainproof.cli.options import JsonOption, OrgOption, command_group
from domainproof.cli.rendering.output import print_json, print_note
from domainproof.cli.session import run_in_org
from domainproof.clock import format_duration
from domainproof.context import Context

app = command_group()


@app.command("login-link")
def login_link(
    email: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Sign in this member. Default: the first owner.")
    ] = None,
    org: OrgOption = DEFAULT_ORGANIZATION,
    json: JsonOption = False,
) -> None:
    """Print a one-time link that signs in to the console, where a forgotten password can be replaced."""
    refuse_journal("A sign-in link")

    async def show(ctx: Context, actor: Actor) -> None:
        link = await create_login_link(ctx, actor, email)
        if json:
            print_json(link.to_json(ctx))
        else:
            print_note(
                f"Open this within {format_duration(LINK_LIFETIME)} to sign in to {link.organization.name} "
                f"as {link.member.email or 'its owner'}. It works once."
            )
            print(link.url(ctx))

    run_in_org(org, show)
