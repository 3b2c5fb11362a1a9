"""Runs the commands of docs/integration.md, as written and in one shell, against a real `serve`."""

import asyncio
import re
import shlex
import subprocess
from pathlib import Path

from domainproof.accounts.organizations import get_organization
from domainproof.actors import Actor
from domainproof.domains.registry import get_domain_by_host
from tests.support.programs import require

GUIDE = Path(__file__).parents[2] / "docs/integration.md"


async def test_the_guide_works_as_written(cli, ctx, dns):
    require("curl"), require("jq")
    dns.add_zone("example.com")
    daemon = cli.start("serve", stderr=subprocess.PIPE, text=True)
    assert '"started"' in await asyncio.to_thread(daemon.stderr.readline)
    before, after = [
        "".join(re.findall(r"```sh\n(.*?)```", part, re.DOTALL))
        for part in GUIDE.read_text().split("Once the record is published:")
    ]
    script = f"""
        domainproof() {{ {shlex.join(cli.command)} "$@"; }}
        {before}
        echo PAUSED; read -r
        {after}"""
    shell = await asyncio.create_subprocess_exec(
        *(require("bash"), "-euo", "pipefail", "-c", script),
        env=cli.env | {"API": cli.env["DOMAINPROOF_SERVER__PUBLIC_URL"], "no_proxy": "*"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )

    pending = (await shell.stdout.readuntil(b"PAUSED")).decode()
    customer = await get_organization(ctx, "customer-1042")
    dns.publish((await get_domain_by_host(ctx, Actor.operator(customer.id), "shop.example.com")).proof)
    published = (await shell.communicate(b"\n"))[0].decode()

    assert shell.returncode == 0
    assert '"name": "_service-verify.shop"' in pending
    assert '"verification_failure_code": "txt_missing"' in pending
    assert "shop.example.com verified\nblog.example.com pending\ndocs.example.com pending\n" in published
    assert published.endswith('customer-1042 3\n{"status":"deleted"}')
