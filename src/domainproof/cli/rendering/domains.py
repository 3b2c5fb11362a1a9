"""Domains, proofs and evidence, written for people."""

from collections.abc import Sequence
from typing import Any

from domainproof.cli.rendering.evidence import print_reason
from domainproof.cli.rendering.output import JsonListWriter, print_prose, print_table, styled
from domainproof.context import Context
from domainproof.domains.instructions import Instructions
from domainproof.domains.model import Domain
from domainproof.domains.views import domain_json
from domainproof.domains.wildcard_warning import wildcard_warning
from domainproof.proofs.hosts import display_host


def print_domains_json(ctx: Context, domains: Sequence[Domain], **more: Any) -> None:
    writer = JsonListWriter("domains")
    writer.write(domain_json(domain, ctx.settings) for domain in domains)
    writer.close(**more)


def print_status(domain: Domain) -> None:
    print(f"{_name(domain)}: {_status(domain)}")
    print_reason(domain.failure_code, domain.failure_reason)


def print_change(domain: Domain, org: str | None) -> None:
    """For cron's mail, whose reader knows neither the earlier status nor whose domain this is."""
    status = _status(domain) + ("" if domain.is_verified else " again: its verification is lost")
    print(f"{_name(domain)}{f' in {org}' if org else ''}: {status}")
    print_reason(domain.failure_code, domain.failure_reason)


def _name(domain: Domain) -> str:
    readable = display_host(domain.host)
    return styled(domain.host if readable == domain.host else f"{domain.host} ({readable})", bold=True)


def _status(domain: Domain) -> str:
    if not domain.is_verified:
        return styled("pending", "yellow")
    doubt = ", but the last check failed" if domain.failure_code else ""
    return styled(f"verified by {domain.method}", "green") + doubt


def print_proofs(instructions: Instructions) -> None:
    domain, zone = instructions.domain, instructions.zone
    proof = domain.proof
    print("\nPublish one of these, and leave it in place: it is checked again from time to time.")
    print(f"\n  {styled('1. A DNS record', bold=True)}{_where_dns_is_edited(instructions)}")
    if warning := wildcard_warning(instructions):
        print_prose(f"{styled('Warning:', 'yellow')} {warning.headline} {warning.advice}", "     ")
    print_table(
        [
            ("Type", "TXT"),
            ("Name", proof.txt_name_in(zone)),
            ("Full name", proof.txt_host),
            ("Value", proof.txt_value),
        ],
        indent="     ",
    )
    advice = f"Most DNS consoles add .{zone} to the name by themselves; use the full name if yours does not."
    if instructions.wants_full_name:
        advice = f"{instructions.providers[0].display_name} wants the full name."
    print_prose(advice, "     ")
    print(f"\n  {styled('2. A file on the site', bold=True)}")
    print_table(
        [("URL", f"https://{domain.host}{proof.file_path}"), ("Content", proof.txt_value)], indent="     "
    )
    print(f"\n  {styled('3. A tag in the <head>', bold=True)} of https://{domain.host}/")
    print(f"     {proof.meta_tag}\n")


def _where_dns_is_edited(instructions: Instructions) -> str:
    places = [
        f"{p.display_name} ({p.console_url})" if p.console_url else p.display_name
        for p in instructions.providers
    ]
    if instructions.needs_every_provider:
        return f" at {' and '.join(places)}, and wherever else this zone is served"
    return f" at {' or '.join(places)}" if places else ""
