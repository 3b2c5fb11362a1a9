"""`notifications`: the organization's feed."""

from typing import Annotated

import typer

from domainproof.accounts.organizations import DEFAULT_ORGANIZATION
from domainproof.actors import Actor
from domainproof.cli.options import JsonOption, OrgOption, command_group
from domainproof.cli.rendering.output import print_json, print_note, print_prose, styled
from domainproof.cli.session import run_in_org
from domainproof.context import Context
from domainproof.events.feed import Notification, list_notifications, mark_read

app = command_group()


@app.command()
def notifications(
    unread: Annotated[bool, typer.Option("--unread", help="Show only what is unread.")] = False,
    mark: Annotated[bool, typer.Option("--mark-read", help="Mark what is shown as read.")] = False,
    org: OrgOption = DEFAULT_ORGANIZATION,
    json: JsonOption = False,
) -> None:
    """Show the organization's notifications and the operator's own, newest first."""

    async def read(ctx: Context, actor: Actor) -> list[Notification]:
        entries = (await list_notifications(ctx, actor, unread=unread)).items
        if mark and entries:
            await mark_read(ctx, actor, through=entries[0].id)
        return entries

    found = run_in_org(org, read)
    if json:
        print_json({"notifications": [entry.to_json() for entry in found]})
        return
    if not found:
        print_note("No unread notifications." if unread else "No notifications.")
    for entry in found:
        heading = f"{entry.created_at:%Y-%m-%d %H:%M} UTC  {entry.kind}"
        print(heading if entry.read_at else styled(f"{heading}  (unread)", bold=True))
        print_prose(entry.message, indent="  ")
