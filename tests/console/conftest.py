import pytest
import respx

from tests.support.console import Console, console_app
from tests.support.programs import free_port
from tests.support.vendors.cloudflare import FakeCloudflare
from tests.support.webhooks import Receiver


@pytest.fixture
def app(ctx):
    return console_app(ctx)


@pytest.fixture
def stranger(app):
    return Console(app)


@pytest.fixture
async def owner(app, ctx, org):
    return await Console(app).sign_in(ctx, org)


@pytest.fixture
def receiver(web):
    return Receiver(web)


@pytest.fixture
def router():
    """A request to a vendor that is not faked fails the test."""
    with respx.mock(assert_all_called=False) as router:
        router.route(host="127.0.0.1").pass_through()
        yield router


@pytest.fixture
def cloudflare(dns, router):
    """An account that holds the zone shop.test, whose name servers serve what is added to it."""
    account = FakeCloudflare(["shop.test"], lambda _, record: dns.add(record.name, "TXT", record.content))
    dns.add_zone("cloudflare.com", servers=[dns.root])
    servers = [dns.add_server(name, f"127.0.0.2{n}") for n, name in enumerate(account.NAMESERVERS)]
    dns.add_zone("shop.test", "@ A 127.0.0.1\nwww A 127.0.0.1\n*.apps A 127.0.0.1", servers)
    return account.mount(router)


@pytest.fixture
def server():
    """Settings for a console on a port of its own."""
    listen = f"127.0.0.1:{free_port()}"
    return {"listen": listen, "public_url": f"http://{listen}"}
