"""`events`: what has happened, for a script that polls."""

from typing import Annotated

import typer

from domainproof.accounts.organizations import DEFAULT_ORGANIZATION
from domainproof.cli.options import JsonOption, OrgOption, command_group, command_line
from domainproof.cli.rendering.output import print_json, print_note, print_table
from domainproof.cli.session import run_in_org
from domainproof.events.reading import MOST_EVENTS, list_events

app = command_group()


@app.command()
def events(
    cursor: Annotated[str | None, typer.Option(help="Go on where an earlier call ended.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=MOST_EVENTS, help="At most this many.")] = MOST_EVENTS,
    all_orgs: Annotated[bool, typer.Option("--all-orgs", help="Those of every organization.")] = False,
    json: JsonOption = False,
    org: OrgOption = DEFAULT_ORGANIZATION,
) -> None:
    """List the events of the last 30 days, oldest first."""
    page = run_in_org(
        org,
        lambda ctx, actor: list_events(
            ctx, actor.across_orgs() if all_orgs else actor, cursor=cursor, limit=limit
        ),
    )
    if json:
        print_json(page._asdict())
        return
    rows = [
        (e["created_at"], e["type"], e["org_id"], " ".join(f"{k}={v}" for k, v in e["data"].items() if v))
        for e in page.events
    ]
    if rows:
        print_table(rows, ("Time", "Type", "Organization", "Data"))
    resume = command_line(f"events --cursor {page.next_cursor}{' --all-orgs' if all_orgs else ''}")
    print_note(f"{'There are more' if page.has_more else 'For later events'}: {resume}")
