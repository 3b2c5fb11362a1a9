"""The doctor's check that providers can verify our Domain Connect links."""

from domainproof.connections.domain_connect.registry import Setup, read_setup, return_host
from domainproof.connections.domain_connect.signing import public_key_in
from domainproof.context import Context
from domainproof.errors import SettingsError
from domainproof.maintenance.diagnosis import Diagnosis, failed, ok, warning
from domainproof.net.errors import NetworkError


async def check_domain_connect(ctx: Context) -> list[Diagnosis]:
    """Says nothing unless it is set up."""
    setup = await ctx.db.read(read_setup, ctx)
    if setup is None:
        return []
    compared = {
        "the brand": (setup.templates.brand, ctx.settings.brand),
        "a return to": (setup.templates.redirect_domain, return_host(ctx.settings)),
    }
    outdated = [
        warning(
            f"The templates were made for {what} {then}, but the settings now say {now}.",
            "Run `domainproof domain-connect setup` again, and submit the new templates.",
        )
        for what, (then, now) in compared.items()
        if then != now
    ]
    return [await _check_published_key(ctx, setup), *outdated]


async def _check_published_key(ctx: Context, setup: Setup) -> Diagnosis:
    """Asks a resolver, as providers do."""
    try:
        values = await ctx.network.resolver.recursion.texts(setup.key_host)
    except NetworkError as error:
        return warning(f"We could not read the key at {setup.key_host}. {error}", "Run the doctor again.")
    if public_key_in(values) == setup.key.public_key:
        return ok(f"{setup.key_host} holds the key that signs our links.")
    found = "do not spell our key" if values else "are missing"
    return failed(
        SettingsError(f"The TXT records at {setup.key_host} {found}, so providers refuse our links."),
        "Publish the records that `domainproof domain-connect show` prints, and no others, at that name.",
    )
