import pytest

from domainproof.actors import Actor
from domainproof.connections.connecting import connect_with_credentials
from tests.support.vendors.cloudflare import FakeCloudflare


@pytest.fixture
async def account(ctx, org, respx_mock):
    """A connected DNS account."""
    fake = FakeCloudflare(["shop.test"]).mount(respx_mock)
    await connect_with_credentials(ctx, Actor.operator(org.id), "cloudflare", fake.credentials)
    return fake
