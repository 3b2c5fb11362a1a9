"""Vantage points in this process, each with a DNS world of its own."""

import asyncio
import contextlib
from types import SimpleNamespace

from starlette.responses import Response

from domainproof.api.server import listen_on, serve_http
from domainproof.api.vantage import create_vantage_app
from domainproof.net.network import Network
from domainproof.settings import Settings
from tests.support.installation import merged
from tests.support.nameserver import DnsWorld
from tests.support.programs import free_port

SECRET = "a-secret-for-the-tests-0123456789"


@contextlib.asynccontextmanager
async def serving(app):
    """Yields the URL."""
    stop, endpoint = asyncio.Event(), f"127.0.0.1:{free_port()}"
    with listen_on(endpoint, "") as listener:
        server = asyncio.create_task(serve_http(app, listener, Settings().server, stop))
        try:
            yield f"http://{endpoint}"
        finally:
            stop.set()
            await server


@contextlib.asynccontextmanager
async def vantage_point(web, **changes):
    """Its `dns` has the zone shop.test. While `is_down` is set, it replies as a proxy before it would."""
    with DnsWorld() as dns:
        dns.add_zone("shop.test", "@ A 127.0.0.1")
        base = {"network": dict(dns.settings(ca_file=web.ca_file)), "vantage": {"secret": SECRET}}
        settings = Settings(**merged(base, changes))
        remote = SimpleNamespace(dns=dns, is_down=False, questions=0)
        async with contextlib.aclosing(
            Network(settings.network, web.ports._replace(dns=dns.port))
        ) as network:
            app = create_vantage_app(settings, network)

            async def front(scope, receive, send):
                remote.questions += 1
                await (Response(status_code=502) if remote.is_down else app)(scope, receive, send)

            async with serving(front) as remote.url:
                yield remote
