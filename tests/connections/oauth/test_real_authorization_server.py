"""The browser flow against oidc-provider, which demands PKCE and takes each refresh token once."""

import json
import subprocess
import sys

import httpx
import pytest

from domainproof.connections.connecting import disconnect, finish_connecting, start_connecting
from domainproof.connections.registry import list_connections
from domainproof.errors import UpstreamError
from tests.support.authorization_server import LOGIN

# Each process reads the stale tokens, says so, and waits for the word to use them.
RACER = """
import asyncio, datetime, sys
from domainproof.clock import Clock
from domainproof.connections.access import open_account
from domainproof.connections.registry import get_connection
from domainproof.context import open_context
from domainproof.settings import Settings

async def main():
    clock = Clock()
    clock.set(clock.now() + datetime.timedelta(hours=1))
    async with open_context(Settings.model_validate_json(sys.argv[1]), clock=clock) as ctx:
        async with open_account(ctx, await get_connection(ctx, sys.argv[2], "cloudflare")) as account:
            print("ready", flush=True)
            sys.stdin.readline()
            print(await account.call(lambda adapter: adapter.label_account()))

asyncio.run(main())
"""


@pytest.fixture
async def ctx(make_context, oidc):
    return await make_context(providers={"cloudflare": oidc.settings})


@pytest.fixture
def command_line(cli, oidc):
    cli.env |= {f"DOMAINPROOF_PROVIDERS__CLOUDFLARE__{k.upper()}": v for k, v in oidc.settings.items()}
    return cli


async def test_racing_processes_share_one_refresh_and_disconnecting_revokes(ctx, actor, oidc, storage):
    flow = await start_connecting(ctx, actor, "cloudflare")
    returned = oidc.visit(flow.authorize_url).params
    await finish_connecting(ctx, actor, "cloudflare", returned["code"], returned["state"])
    before = oidc.counts()

    network = {"resolvers": ctx.settings.network.resolvers}
    settings = json.dumps(storage | {"network": network, "providers": {"cloudflare": oidc.settings}})
    command = [sys.executable, "-c", RACER, settings, actor.org_id]
    racers = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in "ab"
    ]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 2
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert [racer.communicate(timeout=60)[0] for racer in racers] == [f"{LOGIN}\n"] * 2
    assert oidc.counts() == before | {"refreshes": before["refreshes"] + 1}

    assert (await disconnect(ctx, actor, "cloudflare")).not_revoked is None
    assert oidc.counts()["revoked"] > before["revoked"]


async def test_a_code_does_not_work_in_another_flow(ctx, actor, oidc):
    first, second = [await start_connecting(ctx, actor, "cloudflare") for _ in "ab"]
    with pytest.raises(UpstreamError, match="invalid_grant"):
        await finish_connecting(
            ctx, actor, "cloudflare", oidc.visit(first.authorize_url).params["code"], second.state
        )


async def test_connect_catches_the_browser_with_stdin_closed(ctx, operator, command_line, oidc):
    command_line.command = ["sh", "-c", 'exec "$@" <&-', "sh", *command_line.command]
    process = command_line.start("connect", "cloudflare", "--no-browser", stdout=subprocess.PIPE, text=True)
    back = oidc.visit(process.stdout.readline().strip())

    assert httpx.get(back.copy_with(host="127.0.0.1"), trust_env=False, verify=False).status_code == 200
    assert process.wait(60) == 0
    assert f"Connected Cloudflare ({LOGIN})" in process.stdout.read()
    assert [each.kind for each in await list_connections(ctx, operator)] == ["oauth"]


def test_connect_takes_a_pasted_denial_after_a_wrong_state(command_line, oidc):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = command_line.start("connect", "cloudflare", "--no-browser", text=True, **pipes)
    back = oidc.visit(process.stdout.readline().strip(), consent=False)

    print(back.copy_set_param("state", "stale"), f" '{back}'\r", sep="\n", file=process.stdin, flush=True)

    assert process.wait(60) == 1
    said = process.stderr.read()
    assert "wrong state" in said and "Error: Consent was denied" in said
