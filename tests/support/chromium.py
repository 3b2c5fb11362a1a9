"""Chromium, able to reach nothing but loopback, and the console on a real port for it to visit."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

from domainproof.api.server import listen, serve_http
from tests.support.authorization_server import FOLDER
from tests.support.console import console_app
from tests.support.programs import require
from tests.support.waiting import PATIENCE_SECONDS

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP connect.provider.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, "
    "EXCLUDE localhost",
]


@asynccontextmanager
async def serving_console(ctx):
    stop = asyncio.Event()
    with listen(ctx.settings.server) as listener:
        server = asyncio.create_task(serve_http(console_app(ctx), listener, ctx.settings.server, stop))
        try:
            yield
        finally:
            stop.set()
            await server


@asynccontextmanager
async def open_tab(base_url, **options):
    """Fails the test if a script throws, a dialog opens, or anything breaks the content security policy."""
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=require("chromium"), args=FLAGS)
        tab = await (await browser.new_context(base_url=base_url, **options)).new_page()
        tab.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        tab.on("pageerror", faults.append)
        tab.on("dialog", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        try:
            yield tab
        finally:
            await browser.close()
    assert not faults, faults


def axe_source():
    path = FOLDER / "node_modules/axe-core/axe.min.js"
    if not path.exists():
        pytest.skip("axe-core is not installed: run `npm ci --prefix tests/support/oidc`")
    return path.read_text()
