"""The main job, end to end. CI also runs this against a wheel installed outside the checkout."""

import asyncio
import subprocess

import httpx

from tests.support.waiting import until


async def test_the_daemon_verifies_a_published_record_and_notices_its_removal(cli, dns, tmp_path):
    cli.env |= {
        "DOMAINPROOF_DATA_DIR": str(tmp_path / "fresh"),
        "DOMAINPROOF_DATABASE_URL": "",
        "DOMAINPROOF_POLLING__INITIAL": "1s",
        "DOMAINPROOF_RECHECK__INTERVAL": "1s",
        "DOMAINPROOF_RECHECK__GRACE": "1s",
    }
    dns.add_zone("shop.test")
    (domain,) = cli.json("add", "shop.test")["domains"]
    daemon = cli.start("serve", stderr=subprocess.PIPE, text=True, cwd=tmp_path)

    async def logged(event):
        async with asyncio.timeout(60):
            assert await asyncio.to_thread(any, (f'"{event}"' in line for line in daemon.stderr))

    dns.add(domain["verification_txt_host"], "TXT", domain["verification_txt_value"])
    await logged("domain.verified")
    assert cli.json("show", "shop.test")["verification_method"] == "dns"

    dns.remove(domain["verification_txt_host"])
    await logged("domain.verification_lost")
    assert cli.json("show", "shop.test")["verification_failure_code"] == "txt_missing"

    with httpx.Client(base_url=cli.env["DOMAINPROOF_SERVER__PUBLIC_URL"], trust_env=False) as browser:
        for path in ("/healthz", "/docs", "/"):
            assert browser.get(path, follow_redirects=True).status_code == 200

    daemon.terminate()
    assert await until(lambda: daemon.poll() is not None)
    assert daemon.returncode == 0
