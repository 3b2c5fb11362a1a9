from datetime import timedelta

import pytest

from domainproof.webhooks import sending
from domainproof.webhooks.endpoints import add_endpoint
from tests.support.webhooks import Receiver


@pytest.fixture
def receiver(web):
    return Receiver(web)


@pytest.fixture
async def added(ctx, admin, receiver):
    return await add_endpoint(ctx, admin, receiver.url)


@pytest.fixture
def endpoint(added):
    return added.endpoint


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(sending, "DEADLINE", timedelta(seconds=0.4))
