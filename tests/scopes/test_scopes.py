"""Scopes and their parts, through the API."""

import asyncio

from domainproof.accounts.organizations import set_plan
from domainproof.scopes import attachments, surfaces, targets
from tests.support.api import refusal
from tests.support.scopes import add_repository, window

SPEC = b"openapi: 3.1.0\nservers: [{url: 'https://other.test'}]\n"


def host(value):
    return {"target_type": "domain", "value": value}


async def new_scope(api):
    return f"/scopes/{(await api.ok('POST', '/scopes'))['id']}"


async def summary(api):
    [scope] = (await api.ok("GET", "/scopes"))["scopes"]
    return scope["target_count"], scope["all_targets_verified"]


async def test_a_target_shares_the_state_of_its_domain(api, dns):
    path = await new_scope(api)
    dns.add_zone("shop.test")
    target = await api.ok("POST", f"{path}/targets", host("https://Shop.test/cart"))
    assert await api.ok("POST", f"{path}/targets", host("shop.test")) == target
    missed = await api.ok("POST", f"{path}/targets/{target['id']}/verify")
    assert (missed["verification_failure_code"], await summary(api)) == ("txt_missing", (1, False))

    dns.add(target["verification_txt_host"], "TXT", target["verification_txt_value"])
    await api.ok("POST", f"/domains/{target['domain_id']}/verify")

    [shown] = (await api.ok("GET", path))["targets"]
    assert (shown["verification_status"], shown["verification_txt_value"]) == ("verified", None)
    assert await summary(api) == (1, True)


async def test_an_api_specification_authorizes_nothing(api, shop):
    spec = await api.ok("POST", f"{shop.path}/targets/api-spec", files={"file": ("a.yaml", SPEC)})
    assert await api.ok("POST", f"{shop.path}/targets/api-spec", files={"file": ("b.yaml", SPEC)}) == spec
    assert (await api.get(f"{shop.path}/targets/api-spec/{spec['id']}")).content == SPEC
    assert refusal(await api.post(f"{shop.path}/targets/{spec['id']}/verify")) == (
        422,
        "domain_not_dns_verifiable",
    )
    assert await summary(api) == (2, True)
    assert (await shop.start()).manifest["attackable"] == ["shop.test"]

    await api.ok("DELETE", f"{shop.path}/targets/{shop.target.id}")
    assert await summary(api) == (1, False)
    assert refusal(await api.post("/runs", json={"scope_id": shop.id})) == (409, "scope_not_ready")
    await api.ok("DELETE", f"{shop.path}/targets/{spec['id']}")
    assert await summary(api) == (0, False)


async def test_a_domain_that_a_scope_refers_to_stays_even_under_races(api):
    path = await new_scope(api)
    for number in range(8):
        domain = await api.register(f"h{number}.test")
        calls = [
            api.post(f"{path}/targets", json=host(domain["value"])),
            api.delete(f"/domains/{domain['id']}"),
        ]
        replies = await asyncio.gather(*(calls if number % 2 else calls[::-1]))
        added, deleted = replies if number % 2 else replies[::-1]
        assert deleted.status_code == (409 if added.json()["domain_id"] == domain["id"] else 200)
        referred_to = f"/domains/{added.json()['domain_id']}"
        assert refusal(await api.delete(referred_to)) == (409, "domain_delete_blocked")
    await api.ok("DELETE", path)
    await api.ok("DELETE", referred_to)


async def test_bad_values_get_the_specified_codes_and_change_nothing(api):
    path = await new_scope(api)
    before = await api.ok("GET", path)
    for method, part, body, code in [
        ("POST", "targets", {"target_type": "api_spec", "value": "shop.test"}, "invalid_scope_target"),
        ("POST", "targets", host("*.shop.test"), "invalid_scope_target"),
        ("POST", "surfaces", {"host": "10.0.0.1"}, "invalid_scope_target"),
        (
            "PATCH",
            "constraints",
            {"excluded_paths": ["/a"], "rate_limit_rps": 0},
            "invalid_scope_constraints",
        ),
        ("PATCH", "constraints", {"rate_limit_rps": True}, "validation_error"),
        ("PATCH", "constraints", {"rate_limit": 5}, "validation_error"),
        ("PATCH", "context", {"context_text": "x" * 50_001}, "invalid_scope_context"),
        ("PATCH", "context", {"context_text": "\x1b[2J"}, "invalid_scope_context"),
        ("POST", "repository", {"repository_id": ""}, "invalid_scope_repository"),
        ("PATCH", "notify-on-completion", {"notify_email_cc": ["a@b.test\nBcc: c"]}, "validation_error"),
        ("PATCH", "schedule", {"cron": "61 * * * *"}, "invalid_scope_schedule"),
    ]:
        assert refusal(await api.request(method, f"{path}/{part}", json=body)) == (422, code), body
    assert await api.ok("GET", path) == before


async def test_what_is_set_is_shown(api, ctx, org):
    path = await new_scope(api)
    changes = [
        ("PATCH", "", {"name": "Shop"}),
        ("PATCH", "/constraints", window("22:00", "06:00", "Asia/Tokyo") | {"rate_limit_rps": 0.5}),
        ("PATCH", "/constraints", {"excluded_paths": ["/admin"]}),
        ("PATCH", "/context", {"context_text": "Zwei\r\n\tZeilen ✓"}),
        ("PATCH", "/notify-on-completion", {"notify_email_cc": ["a@b.test"]}),
        ("PATCH", "/notify-on-completion", {"notify_email_on_completion": True}),
        ("POST", "/repository", {"repository_id": (await add_repository(ctx, org)).id}),
    ]
    for method, part, body in changes:
        assert await api.ok(method, path + part, body) | body == await api.ok(method, path + part, body)
    shown = await api.ok("GET", path)
    assert all(shown | body == shown for _, _, body in changes)
    cleared = await api.ok("PATCH", f"{path}/constraints", window(None, None, None))
    assert (cleared["testing_window_end"], cleared["rate_limit_rps"]) == (None, 0.5)


async def test_a_whitebox_scope_needs_the_paid_plan(api, ctx, operator):
    await set_plan(ctx, operator, "free")
    assert refusal(await api.post("/scopes", json={"scan_type": "whitebox"})) == (403, "plan_required")
    assert (await api.ok("POST", "/scopes", {}))["status"] == "draft"


async def test_a_document_comes_back_as_a_download(api):
    path, content = await new_scope(api), b"<script>\0\xff"
    first, second = [
        await api.ok("POST", f"{path}/documents", files={"file": ("../é.html", content, "text/html")})
        for _ in "12"
    ]
    reply = await api.get(f"{path}/documents/{first['id']}")
    assert (reply.content, reply.headers["Content-Type"]) == (content, "application/octet-stream")
    assert reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9.html"
    assert refusal(await api.delete(f"{path}/targets/{first['id']}")) == (404, "not_found")
    await api.ok("DELETE", f"{path}/documents/{first['id']}")
    assert (await api.ok("GET", path))["documents"] == [second]


async def test_sizes_and_counts_have_limits(api, shop, monkeypatch):
    too_large = {"file": ("big", bytes(attachments.MAX_FILE_BYTES + 1))}
    assert refusal(await api.post(f"{shop.path}/documents", files=too_large)) == (413, "too_large")
    monkeypatch.setattr(attachments, "MAX_TOTAL_BYTES", 3)
    monkeypatch.setattr(surfaces, "MAX_SURFACES", 0)
    monkeypatch.setattr(targets, "MAX_TARGETS", 1)
    for part, options, code in [
        ("documents", {"files": {"file": ("four", b"1234")}}, "file_limit_reached"),
        ("surfaces", {"json": {"host": "a.test"}}, "surface_limit_reached"),
        ("targets", {"json": host("a.test")}, "target_limit_reached"),
    ]:
        assert refusal(await api.post(f"{shop.path}/{part}", **options)) == (409, code)
    assert len((await api.ok("GET", "/domains"))["domains"]) == 1
