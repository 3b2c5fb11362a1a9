from domainproof.accounts.organizations import create_organization
from domainproof.actors import OPERATOR
from tests.support.accounts import add_member
from tests.support.api import refusal


async def test_a_new_organization_has_one_owner_and_keeps_one(api):
    team = await api.ok("GET", "/team")
    (owner,) = team["members"]
    assert (owner["role"], owner["email"], team["invites"]) == ("owner", None, [])
    path = f"/team/members/{owner['id']}"
    assert refusal(await api.delete(path)) == (409, "last_owner")
    assert refusal(await api.patch(path, json={"role": "admin"})) == (409, "last_owner")
    assert await api.ok("PATCH", path, {"role": "owner"}) == {"id": owner["id"], "role": "owner"}


async def test_an_invitations_link_is_shown_once(api):
    reply = await api.post("/invites", json={"email": "ada@example.com"})
    invite = reply.json()
    assert (reply.status_code, invite["role"], invite.pop("mailed")) == (201, "member", False)
    assert "/console/invite/" in invite.pop("url")
    assert (await api.ok("GET", "/team"))["invites"] == [invite]
    assert await api.ok("DELETE", f"/team/invites/{invite['id']}") == {"status": "revoked"}
    assert refusal(await api.delete(f"/team/invites/{invite['id']}")) == (404, "not_found")
    assert refusal(await api.post("/invites", json={"email": "ada"})) == (422, "validation_error")


async def test_only_their_own_organization_manages_members_and_invitations(ctx, api, org):
    path = f"/team/members/{(await add_member(ctx, org, 'member')).id}"
    invite = await api.ok("POST", "/invites", {"email": "ada@example.com"})
    rival = await api.as_token(await create_organization(ctx, OPERATOR, "rival"))
    for call in (
        rival.patch(path, json={"role": "admin"}),
        rival.delete(path),
        rival.delete(f"/team/invites/{invite['id']}"),
    ):
        assert refusal(await call) == (404, "not_found")
    assert (await api.ok("PATCH", path, {"role": "admin"}))["role"] == "admin"
    assert await api.ok("DELETE", path) == {"status": "removed"}
    assert len((await api.ok("GET", "/team"))["members"]) == 1


async def test_a_token_grants_no_role_that_can_do_more_than_itself(ctx, api, org):
    path = f"/team/members/{(await add_member(ctx, org, 'member')).id}"
    invite = {"email": "ada@example.com"}
    writer = await api.as_token(org, scopes=["org:write"])
    narrow = await api.as_token(org, scopes=["domains:read", "scopes:read", "org:read", "org:write"])
    assert refusal(await writer.post("/invites", json=invite)) == (403, "forbidden")
    for role in ("admin", "owner"):
        assert refusal(await narrow.post("/invites", json=invite | {"role": role})) == (403, "forbidden")
        assert refusal(await narrow.patch(path, json={"role": role})) == (403, "forbidden")
    assert (await narrow.post("/invites", json=invite)).status_code == 201

    await api.ok("PATCH", path, {"role": "owner"})
    assert (await writer.ok("PATCH", path, {"role": "admin"}))["role"] == "admin"
