import pytest

from tests.support.api import refusal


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
