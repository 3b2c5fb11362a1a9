import asyncio

import pytest
from sqlalchemy import select

from domainproof.domains import test_users
from domainproof.domains.test_users import take_test_users
from domainproof.store.tables import test_users as tables
from tests.support.api import refusal

LOGIN = {"username": "tester", "password": " pässword with spaces ", "totp_secret": "jbsw y3dp-ehpk 3pxp"}


@pytest.fixture
async def domain_id(api):
    return (await api.register("shop.test"))["id"]


@pytest.fixture
def path(domain_id):
    return f"/domains/{domain_id}/test-users"


async def stored_rows(ctx):
    return await ctx.db.read(lambda tx: tx.execute(select(tables.test_users)).all())


async def test_secrets_reach_a_run_and_nothing_else(api, ctx, path, domain_id):
    made = await api.ok("POST", path, LOGIN | {"login_url": "https://shop.test/login", "label": "Buyer"})

    [taken] = await ctx.db.write(take_test_users, ctx, [domain_id])

    assert await api.ok("GET", path) == {"test_users": [made]}
    assert made["has_totp"] and made["is_reusable"]
    assert taken.reveal() == {
        "id": made["id"],
        "domain_id": domain_id,
        "username": "tester",
        "password": LOGIN["password"],
        "totp_secret": "JBSWY3DPEHPK3PXP",
        "login_url": "https://shop.test/login",
        "label": "Buyer",
    }
    [row] = await stored_rows(ctx)
    everything_else = repr([made, taken, *row]).lower()
    assert "with spaces" not in everything_else and "jbsw" not in everything_else


async def test_optional_fields_left_out_or_blank_are_shown_as_unset(api, path):
    blanks = [{}, {"totp_secret": None}, {"totp_secret": "", "login_url": " ", "label": " "}]

    made = [await api.ok("POST", path, {"username": "tester", "password": "x"} | blank) for blank in blanks]

    assert {(user["has_totp"], user["login_url"], user["label"]) for user in made} == {(False, None, None)}
    assert await api.ok("GET", path) == {"test_users": made}


async def test_a_single_use_login_is_never_listed_and_serves_one_run(api, ctx, path, domain_id):
    once = await api.ok("POST", path, {"username": "once", "password": "x", "is_reusable": False})
    always = await api.ok("POST", path, LOGIN)
    elsewhere = f"/domains/{(await api.register('other.test'))['id']}/test-users"
    await api.ok("POST", elsewhere, LOGIN | {"is_reusable": False})
    assert await api.ok("GET", path) == {"test_users": [always]}

    runs = await asyncio.gather(*(ctx.db.write(take_test_users, ctx, [domain_id]) for _ in range(3)))

    taken = [login.id for run in runs for login in run]
    assert (taken.count(once["id"]), taken.count(always["id"]), len(taken)) == (1, 3, 4)
    assert len(await stored_rows(ctx)) == 2


async def test_a_bad_login_is_refused_by_field_and_never_quoted(api, ctx, path):
    for field, value in [
        ("totp_secret", "123456"),
        ("totp_secret", "JBSWY3DPE"),
        ("totp_secret", "JBSWY3DPEHPK3PX\u017f"),  # its upper case is S
        ("login_url", "javascript:alert(1)"),
        ("login_url", "https://tester:hunter2@shop.test/"),
        ("login_url", "https://shop.test:hunter2/"),
        ("login_url", "https://[hunter2/"),
        ("password", "hunter2" * 200),
        ("password", ["hunter2"]),
        ("username", "   "),
        ("is_reusable", "hunter2"),
    ]:
        reply = await api.post(path, json=LOGIN | {field: value})
        assert refusal(reply) == (422, "validation_error"), value
        assert field in reply.json()["error"]["message"]
        assert not [
            text for text in ("hunter2", "123456", "JBSW", "jbsw", "with spaces") if text in reply.text
        ]
    assert await stored_rows(ctx) == []


async def test_the_limit_holds_under_a_race_and_for_each_kind(api, path, monkeypatch):
    monkeypatch.setattr(test_users, "MOST_PER_DOMAIN", 2)

    replies = await asyncio.gather(*(api.post(path, json=LOGIN) for _ in range(5)))

    assert [refusal(reply) for reply in replies if reply.is_error] == [(409, "test_user_limit_reached")] * 3
    assert (await api.post(path, json=LOGIN | {"is_reusable": False})).status_code == 201


async def test_a_login_is_removed_through_its_own_domain_or_with_it(api, ctx, path, domain_id):
    first, _ = [(await api.ok("POST", path, LOGIN))["id"] for _ in range(2)]
    other = (await api.register("other.test"))["id"]

    assert refusal(await api.delete(f"/domains/{other}/test-users/{first}")) == (404, "not_found")
    assert await api.ok("DELETE", f"{path}/{first}") == {"status": "removed"}
    assert len(await stored_rows(ctx)) == 1
    await api.ok("DELETE", f"/domains/{domain_id}")
    assert await stored_rows(ctx) == []
