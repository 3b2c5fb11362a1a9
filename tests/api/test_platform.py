import pytest

from tests.support.api import refusal
from tests.support.api_samples import routes_of
from tests.support.installation import add_domain


@pytest.fixture
async def platform(api, org):
    return await api.as_token(org, all_orgs=True)


async def test_a_platform_keeps_each_customer_apart(platform):
    customer = await platform.ok("POST", "/orgs", {"name": "acme"})
    own = await platform.register("shop.test")
    platform.headers["Domainproof-Org"] = "acme"
    theirs = await platform.register("shop.test")

    assert theirs["org_id"] == customer["id"] != own["org_id"]
    assert theirs["proof"]["token"] != own["proof"]["token"]
    assert await platform.ok("GET", "/domains", headers={"Domainproof-Org": customer["id"]}) == {
        "domains": [theirs]
    }
    first = await platform.ok("GET", "/orgs?limit=1")
    rest = await platform.ok("GET", f"/orgs?cursor={first['next_cursor']}")
    assert [(org["name"], org["domain_count"]) for org in first["orgs"] + rest["orgs"]] == [
        ("default", 1),
        ("acme", 1),
    ]


async def test_a_name_must_be_new_and_fit_a_header(platform):
    assert refusal(await platform.post("/orgs", json={"name": "default"})) == (409, "organization_exists")
    for name in ("", " ", "a;b", "-a", "org_1", "é", "a" * 101):
        assert refusal(await platform.post("/orgs", json={"name": name})) == (422, "validation_error"), name


async def test_a_name_with_spaces_is_stored_as_one_word_and_found_either_way(platform):
    made = await platform.ok("POST", "/orgs", {"name": " Acme\r\n Corp"})

    assert made["name"] == "Acme-Corp"
    for name in ("Acme Corp", "Acme-Corp"):
        assert (await platform.ok("GET", "/org", headers={"Domainproof-Org": name}))["id"] == made["id"]
        assert refusal(await platform.post("/orgs", json={"name": name})) == (409, "organization_exists")


async def test_a_doubtful_header_never_falls_back_to_the_platforms_own_organization(platform):
    for names, status in [([""], 422), (["default", "acme"], 422), (["nobody"], 404), (["\0"], 404)]:
        reply = await platform.get("/domains", headers=[("Domainproof-Org", name) for name in names])
        assert reply.status_code == status, names


async def test_an_ordinary_token_may_name_its_own_organization(api):
    assert await api.ok("GET", "/domains", headers={"Domainproof-Org": "default"}) == {"domains": []}


async def test_a_star_lists_the_domains_of_every_organization(ctx, api, platform, org, rival):
    for org_id, host in [(org.id, "shop.test"), (rival.org_id, "shop.test"), (rival.org_id, "blog.test")]:
        await add_domain(ctx, org_id, host)
    platform.headers["Domainproof-Org"] = api.headers["Domainproof-Org"] = "*"

    first = await platform.ok("GET", "/domains?value=shop.test&limit=1")
    rest = await platform.ok("GET", f"/domains?value=shop.test&cursor={first['next_cursor']}")

    assert [domain["org_id"] for domain in first["domains"] + rest["domains"]] == [org.id, rival.org_id]
    assert len((await platform.ok("GET", "/domains"))["domains"]) == 3
    for path in ("/domains", "/events"):
        assert refusal(await api.get(path)) == (403, "forbidden")


async def test_every_other_route_refuses_a_star(platform):
    platform.headers["Domainproof-Org"] = "*"
    for name, route in routes_of(platform.app).items():
        if route.needs and name not in ("GET /domains", "GET /events"):
            reply = await platform.request(*name.split())
            assert refusal(reply) == (422, "validation_error"), name
            assert "Name one organization" in reply.text, name


async def test_the_command_lists_every_organization_by_name(ctx, cli, org, rival):
    await add_domain(ctx, org.id, "shop.test")
    await add_domain(ctx, rival.org_id, "blog.test")

    rows = [line.split()[:2] for line in cli.run("list", "--all-orgs").stdout.splitlines()[1:]]
    assert rows == [["default", "shop.test"], ["rival", "blog.test"]]
    assert cli.run("list", "--all-orgs", "--csv").stdout.splitlines()[2].startswith("rival,blog.test,")
