"""`setup-link`: pages for someone else who looks after a domain's DNS."""

from datetime import timedelta
from typing import Annotated

import typer

from domainproof.accounts.organizations import DEFAULT_ORGANIZATION
from domainproof.actors import Actor
from domainproof.cli.journal import refuse_journal
from domainproof.cli.options import HostArgument, JsonOption, OrgOption, command_group, read_duration
from domainproof.cli.rendering.output import print_json, print_note, print_table, relative_time
from domainproof.cli.session import run_in_org
from domainproof.context import Context
from domainproof.domains import setup_links
from domainproof.domains.registry import get_domain_by_host

app = command_group()
links = command_group("Manage setup links, which show one domain's instructions without an account.")
app.add_typer(links, name="setup-link")


@links.command()
def create(
    host: HostArgument,
    branded: Annotated[
        bool, typer.Option("--branded", help="Show the organization's name and logo.")
    ] = False,
    return_to: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where the page leads back to, on server.return_origins."),
    ] = None,
    expires: Annotated[
        timedelta | None, typer.Option(metavar="TIME", parser=read_duration, help="Up to 90d. Default: 7d.")
    ] = None,
    org: OrgOption = DEFAULT_ORGANIZATION,
    json: JsonOption = False,
) -> None:
    """Make a link and print it. It cannot be shown again, and works while `serve` runs."""
    refuse_journal("The link")

    async def make(ctx: Context, actor: Actor) -> setup_links.NewSetupLink:
        domain, lifetime = await get_domain_by_host(ctx, actor, host), expires or setup_links.USUAL_LIFETIME
        return await setup_links.create_setup_link(
            ctx, actor, domain.id, lifetime, branded=branded, return_to=return_to
        )

    made = run_in_org(org, make)
    if json:
        print_json(made.to_json())
    else:
        print_note(f"Created {made.link.id}. Copy the link now: it cannot be shown again.")
        print(made.url)


@links.command("list")
def list_(host: HostArgument, org: OrgOption = DEFAULT_ORGANIZATION, json: JsonOption = False) -> None:
    """List a domain's links that still work."""

    async def show(ctx: Context, actor: Actor) -> None:
        domain, now = await get_domain_by_host(ctx, actor, host), ctx.clock.now()
        found = await setup_links.list_setup_links(ctx, actor, domain.id)
        if json:
            print_json({"setup_links": [link.to_json() for link in found]})
        elif found:
            rows = [
                (
                    link.id,
                    relative_time(link.expires_at, now),
                    relative_time(link.last_used_at, now) or "never",
                )
                for link in found
            ]
            print_table(rows, ("Id", "Expires", "Last opened"))
        else:
            print_note(f"{domain.host} has no setup link.")

    run_in_org(org, show)


@links.command()
def revoke(
    host: HostArgument,
    link_id: Annotated[str, typer.Argument(metavar="ID", help="As `setup-link list` shows it.")],
    org: OrgOption = DEFAULT_ORGANIZATION,
    json: JsonOption = False,
) -> None:
    """End a link at once."""

    async def end(ctx: Context, actor: Actor) -> None:
        domain = await get_domain_by_host(ctx, actor, host)
        await setup_links.revoke_setup_link(ctx, actor, domain.id, link_id)

    run_in_org(org, end)
    if json:
        print_json({"id": link_id, "status": "revoked"})
    else:
        print(f"Revoked {link_id}.")
