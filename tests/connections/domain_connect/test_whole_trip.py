"""The real program, a real browser, and the reference implementation as the provider."""

import asyncio
import json
import subprocess

from tests.support.chromium import open_tab
from tests.support.domain_connect import StandInProvider, require_reference


async def test_from_pending_to_verified_and_back(cli, dns, web):
    require_reference()
    provider = StandInProvider(dns, web)
    cli.env |= {"DOMAINPROOF_RECHECK__GRACE": "1s", "DOMAINPROOF_LOG_FORMAT": "json"}
    printed = cli.json("domain-connect", "setup", "acme.test", "--name", "Acme Security")
    provider.onboard(printed)
    template = json.loads(cli.run("domain-connect", "template", "--wildcard").stdout)
    assert template == printed["templates"]["acme.test.service-verify-subdomains.json"]
    (domain,) = cli.json("add", "www.shop.test")["domains"]
    link = cli.json("show", "www.shop.test")["domain_connect"]["url"]
    setup_page = cli.json("setup-link", "create", "www.shop.test")["url"]
    daemon = cli.start("serve", stderr=subprocess.PIPE, text=True)

    async def logged(event):
        async with asyncio.timeout(60):
            assert await asyncio.to_thread(any, (event in line for line in daemon.stderr))

    await logged("started")
    async with open_tab(None, ignore_https_errors=True) as tab:
        await tab.goto(setup_page)
        await tab.get_by_role("link", name="Review and approve").click()
        await tab.get_by_role("button", name="Connect").click()
        await tab.get_by_text("www.shop.test is verified. Leave the record in place.").wait_for()
        assert tab.url == setup_page

    dns.remove(domain["proof"]["txt_host"])
    cli.run("verify", "www.shop.test")
    await asyncio.sleep(1)
    assert cli.json("verify", "www.shop.test")["domains"][0]["state"] == "lost"
    assert link in cli.run("show", "www.shop.test").stdout.splitlines()
