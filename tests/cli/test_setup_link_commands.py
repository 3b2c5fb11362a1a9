"""`setup-link`, as the real program."""

from domainproof.domains.setup_links import open_setup_link
from tests.support.console import last_segment
from tests.support.installation import add_domain


async def test_a_link_is_made_listed_and_revoked(cli, ctx, org):
    await add_domain(ctx, org.id, "shop.test")

    made = cli.json("setup-link", "create", "Shop.test", "--branded", "--expires", "1h")

    assert (await open_setup_link(ctx, last_segment(made["url"]))).sender.name == org.name
    assert made["id"] in cli.run("setup-link", "list", "shop.test").stdout
    assert cli.json("setup-link", "revoke", "shop.test", made["id"])["status"] == "revoked"
    assert cli.json("setup-link", "list", "shop.test") == {"setup_links": []}
