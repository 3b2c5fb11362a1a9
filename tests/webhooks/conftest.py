import pytest

from domainproof.accounts.actors import Actor
from domainproof.accounts.organizations import create_organization
from domainproof.webhooks.endpoints import add_endpoint
from tests.support.webhooks import Receiver, person


@pytest.fixture
def admin(org):
    return person(org)


@pytest.fixture
def operator(org):
    return Actor.operator(org.id)


@pytest.fixture
async def rival(ctx):
    return person(await create_organization(ctx, "rival"))


@pytest.fixture
def receiver(web):
    return Receiver(web)


@pytest.fixture
async def added(ctx, admin, receiver):
    return await add_endpoint(ctx, admin, receiver.url)


@pytest.fixture
def endpoint(added):
    return added.endpoint
