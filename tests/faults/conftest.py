"""An installation of real processes, with a database server and a clock that a test may upset."""

import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from domainproof.actors import Actor
from domainproof.connections.connecting import connect_with_credentials
from domainproof.webhooks.endpoints import add_endpoint
from tests.support.api import new_token
from tests.support.customers import Customers, Services, watch_changes
from tests.support.fake_time import FakeTime
from tests.support.fleet import Fleet
from tests.support.postgres import Postgres


class TimedPostgres(Postgres):
    def __init__(self, time):
        super().__init__()
        self._time = time

    def start(self):
        with mock.patch.dict(os.environ, self._time.env):
            super().start()


@pytest.fixture(scope="session")
def shared_time():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield FakeTime(Path(folder, "offset"))


@pytest.fixture(scope="session")
def server(shared_time):
    with TimedPostgres(shared_time) as running:
        yield running


@pytest.fixture
def on_postgres(request):
    return request.config.getoption("--postgres")


@pytest.fixture
def storage(request, on_postgres, shared_time, tmp_path):
    shared_time.set(0)
    server = request.getfixturevalue("server") if on_postgres else None
    url = server.url(server.create_database()) if server else ""
    return {"data_dir": str(tmp_path / "data"), "database_url": url}


@pytest.fixture
def services(dns, web):
    return Services(dns, web)


@pytest.fixture
async def ctx(make_context, services):
    return await make_context(providers={"digitalocean": {"api_url": services.api_url}})


@pytest.fixture
async def fleet(cli, ctx, org, clock, shared_time, on_postgres, services):
    """Days pass in seconds: a proof that is gone for two of them ends its verification."""
    if not on_postgres:
        cli.env |= shared_time.env
    async with contextlib.aclosing(Fleet(cli, clock, shared_time, await new_token(ctx, org))) as made:
        made.configure(polling__initial="1s", polling__max="1s", network__dns_timeout="5s")
        made.configure(recheck__interval="2s", recheck__grace="2s", recheck__max_age="2s")
        made.configure(providers__digitalocean__api_url=services.api_url)
        yield made


@pytest.fixture
async def customers(ctx, org, fleet, dns, services):
    actor = Actor.operator(org.id)
    await ctx.db.write(watch_changes)
    await add_endpoint(ctx, actor, services.webhook_url)
    await connect_with_credentials(ctx, actor, "digitalocean", services.account.credentials)
    return Customers(ctx, fleet, dns, services)
