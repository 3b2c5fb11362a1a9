"""`org`: organizations."""

from typing import Annotated

import typer

from domainproof.accounts.organizations import (
    Organization,
    Plan,
    create_organization,
    list_organizations,
    set_plan,
)
from domainproof.actors import OPERATOR
from domainproof.cli.options import IgnoredOrgOption, JsonOption, command_group
from domainproof.cli.rendering.output import print_json, print_table
from domainproof.cli.session import run, run_in_org

app = command_group()
orgs = command_group("Manage organizations. Each has its own domains, and sees no other's.")
app.add_typer(orgs, name="org")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]


@orgs.command()
def create(
    name: NameArgument, plan: Plan = "paid", json: JsonOption = False, org: IgnoredOrgOption = ""
) -> None:
    """Create an organization. Pick it in other commands with --org NAME."""
    _print_one(run(lambda ctx: create_organization(ctx, OPERATOR, name, plan)), json=json)


@orgs.command("list")
def list_(json: JsonOption = False, org: IgnoredOrgOption = "") -> None:
    """List organizations."""
    found = run(lambda ctx: list_organizations(ctx, OPERATOR)).items
    if json:
        print_json({"orgs": [organization.to_json() for organization in found]})
    else:
        print_table(
            [(o.name, o.plan, o.domain_count, o.id) for o in found], ("Name", "Plan", "Domains", "Id")
        )


@orgs.command("set-plan")
def set_plan_(name: NameArgument, plan: Plan, json: JsonOption = False, org: IgnoredOrgOption = "") -> None:
    """Set an organization's plan. The free plan has no whitebox scopes and no schedules."""
    _print_one(run_in_org(name, lambda ctx, actor: set_plan(ctx, actor, plan)), json=json)


def _print_one(organization: Organization, *, json: bool) -> None:
    if json:
        print_json(organization.to_json())
    else:
        print(f"Organization {organization.name} ({organization.id}) is on the {organization.plan} plan.")
