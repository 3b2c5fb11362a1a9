"""The bytes of large bodies in flight are bounded."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from domainproof.accounts.organizations import create_organization
from domainproof.actors import OPERATOR
from domainproof.api import uploads
from domainproof.api.uploads import SMALL_BODY, UploadBudget
from tests.support.api import refusal
from tests.support.waiting import until

SIZE = 2 * SMALL_BODY
BODY = b'{"target_type": "domain", "value": "shop.test"}'.ljust(SIZE)
BUSY = (429, "rate_limited")


@pytest.fixture
def api(api):
    """With room for four uploads, two of each organization."""
    api.app.state.upload_budget = UploadBudget(4 * SIZE)
    return api


@pytest.fixture
def watch(monkeypatch):
    watch = SimpleNamespace(now=time.monotonic())
    monkeypatch.setattr(uploads, "time", SimpleNamespace(monotonic=lambda: watch.now))
    return watch


async def stall(api, sent=1):
    """Begin an upload, and return a function that sends the rest of it and gives the reply."""
    began, go_on = asyncio.Event(), asyncio.Event()

    async def body():
        yield BODY[:sent]
        began.set()
        await go_on.wait()
        yield BODY[sent:]

    call = asyncio.create_task(api.post("/domains", content=body(), headers={"Content-Length": str(SIZE)}))
    await until(began.is_set)

    async def finish():
        go_on.set()
        return await call

    finish.call = call
    return finish


async def client_of_new_org(ctx, api, name):
    return await api.as_token(await create_organization(ctx, OPERATOR, name))


async def test_the_excess_is_refused_unread_and_fits_once_there_is_room(api, watch):
    async def unread():
        pytest.fail("the body was read")
        yield

    first, second = await stall(api), await stall(api)

    refused = await api.post("/domains", content=unread(), headers={"Content-Length": str(SIZE)})

    assert refusal(refused) == BUSY and refused.headers["Retry-After"] == "2"
    assert (await api.register("small.test"))["value"] == "small.test"
    assert (await first()).status_code == 201
    assert (await api.post("/domains", content=BODY)).status_code == 201
    assert (await second()).status_code == 201


async def test_one_organization_leaves_room_for_another_but_all_share_one_bound(ctx, api, watch):
    second, third = [await client_of_new_org(ctx, api, name) for name in ("second", "third")]
    stalled = [await stall(client) for client in (api, api, second, second)]

    assert refusal(await third.post("/domains", content=BODY)) == BUSY
    assert [(await finish()).status_code for finish in stalled] == [201] * 4


async def test_a_chunked_body_counts_as_its_limit_once_it_is_large(api):
    async def chunked(content):
        yield content

    assert (await api.post("/domains", content=chunked(BODY[:SMALL_BODY]))).status_code == 201
    assert refusal(await api.post("/domains", content=chunked(BODY))) == BUSY
    lying = {"Content-Length": "5", "Transfer-Encoding": "chunked"}
    assert refusal(await api.post("/domains", content=chunked(BODY), headers=lying)) == BUSY


async def test_a_slow_upload_gives_way_and_a_brisk_one_does_not(api, watch):
    brisk, slow = await stall(api, SIZE // 2), await stall(api)
    watch.now += 3

    assert (await api.post("/domains", content=BODY)).status_code == 201

    assert refusal(await slow.call) == (408, "request_timeout")
    assert (await brisk()).status_code == 201


async def test_a_slow_upload_is_left_alone_while_there_is_room(api, watch):
    slow = await stall(api)
    watch.now += 60
    assert (await api.post("/domains", content=BODY)).status_code == 201
    assert (await slow()).status_code == 201


async def test_a_refused_or_abandoned_call_frees_its_room(api, watch):
    for _ in range(3):
        assert refusal(await api.post("/domains", content=b"[".ljust(SIZE))) == (422, "validation_error")
        abandoned = (await stall(api)).call
        abandoned.cancel()
        await asyncio.wait([abandoned])
    assert (await api.post("/domains", content=BODY)).status_code == 201
