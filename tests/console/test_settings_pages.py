"""Tokens, webhooks, the team and the organization."""

from domainproof import verify_signature
from domainproof.actors import TOKEN_SCOPES
from domainproof.webhooks.deliveries import MAX_MANUAL_SENDS
from tests.support.accounts import add_member, picture
from tests.support.api import Api
from tests.support.console import Console, Page
from tests.support.webhooks import deliver, raise_events
from tests.support.website import Reply


async def test_a_token_is_shown_once_has_its_scopes_and_can_be_revoked(app, owner):
    made = await owner.press("/console/tokens", "Make token", name="CI", scopes=["domains:read"])
    api = Api(app, made.shown_once)

    assert [(await api.get(path)).status_code for path in ("/domains", "/scopes")] == [200, 403]
    assert api.token not in (await owner.get("/console/tokens")).text + str(made.reply.headers)

    await owner.press("/console/tokens", "Revoke")
    assert (await api.get("/domains")).status_code == 401


async def test_a_member_is_offered_a_token_that_works_and_gains_nothing_by_another(app, ctx, org):
    await add_member(ctx, org, "member")
    member = await Console(app).sign_in(ctx, org, "member@example.com")

    usual = await member.press("/console/tokens", "Make token", name="Usual")
    assert [box["value"] for box in usual.html.select("[name=scopes]")] == ["org:read", "org:write"]
    assert (await Api(app, usual.shown_once).get("/team")).status_code == 200

    widest = await member.press(usual, "Make token", name="Widest", scopes=list(TOKEN_SCOPES))
    api = Api(app, widest.shown_once)
    for method, path in [("GET", "/domains"), ("POST", "/scopes"), ("POST", "/invites")]:
        assert (await api.request(method, path)).status_code == 403


async def test_boxes_that_were_all_cleared_stay_clear_on_a_refused_form(owner):
    page = await owner.press("/console/tokens", "Make token", name="CI", scopes=[])

    assert "at least one scope" in page.refusal
    assert not page.html.select("[checked]")


async def test_a_refused_endpoint_keeps_what_was_typed(owner):
    page = await owner.press("/console/webhooks", "Add endpoint", url="ftp://a.test", events=["run.started"])

    assert "must start with https://" in page.refusal
    assert [field["value"] for field in page.html.select("[name=url], [checked]")] == [
        "ftp://a.test",
        "run.started",
    ]


async def test_a_secret_is_shown_once_and_rotating_replaces_it_at_once(owner, receiver):
    added = await owner.press("/console/webhooks", "Add endpoint", url=receiver.url)
    tested = await owner.press(added, "Send test event")
    rotated = await owner.press(tested, "Rotate secret")
    again = await owner.press(rotated, "Redeliver")

    for request, page in zip(receiver.requests, (added, rotated), strict=True):
        assert verify_signature(page.shown_once, request.headers["Service-Signature"], request.body)
    assert added.shown_once != rotated.shown_once
    assert "whsec_" not in tested.reply.text + again.reply.text
    assert receiver.requests[0].body == receiver.requests[1].body


async def test_the_log_shows_a_failed_delivery_in_full_and_disabling_drops_it(ctx, org, owner, receiver):
    receiver.reply = Reply("out of order", 503)
    path = (await owner.press("/console/webhooks", "Add endpoint", url=receiver.url)).html.body[
        "data-address"
    ]
    await raise_events(ctx, org.id)
    await deliver(ctx)

    page = await owner.open(path)
    assert page.text("summary").startswith("Pending domain.verified HTTP 503 Service Unavailable · ")
    assert page.text("pre") == f"{receiver.requests[0].body.decode()} out of order"
    assert "next due in" in page.text()

    page = await owner.press(page, "Enabled")
    assert "drops 1 event" in page.text("#at-stake") and page.text("summary").startswith("Pending")
    page = await owner.press(page, "Disable and drop")
    assert page.html.select_one("[role=switch]")["aria-checked"] == "false"
    assert page.text("summary").startswith("Dropped")
    page = await owner.press(await owner.press(page, "Enabled"), "Save", events=["run.completed"])
    assert (await owner.open("/console/webhooks")).text("tbody").endswith("Enabled 1 event")
    assert "No endpoints yet" in (await owner.press(page, "Remove endpoint")).text()


async def test_manual_sends_stop_at_their_limit(owner, receiver):
    page = await owner.press("/console/webhooks", "Add endpoint", url=receiver.url)
    action, csrf = page.html.select_one("[formaction]")["formaction"], await owner.csrf()
    for _ in range(MAX_MANUAL_SENDS):
        await owner.post(action, data={"csrf": csrf}, follow_redirects=False)

    refused = await owner.press(page, "Send test event")

    assert (refused.status, len(receiver.requests)) == (429, MAX_MANUAL_SENDS)
    assert "Try again in" in refused.refusal


async def test_roles_change_at_once_and_the_last_owner_stays(app, ctx, org, owner):
    person = await add_member(ctx, org, "admin")
    admin, form = await Console(app).sign_in(ctx, org, "admin@example.com"), {"csrf": await owner.csrf()}
    assert "last owner" in (await owner.press("/console/team", "Remove")).refusal
    assert (await admin.press("/console/team", "Save", new_role="owner")).status == 403

    await owner.post(f"/console/team/members/{person.id}/role", data=form | {"new_role": "member"})
    assert (await admin.open("/console/webhooks")).text("h1") == "You cannot do this"

    await owner.post(f"/console/team/members/{person.id}/remove", data=form)
    assert (await admin.open("/console")).path == "/console/login"


async def test_a_withdrawn_invitation_stops_working(owner, stranger):
    invited = await owner.press("/console/team", "Invite", email="new@example.com")

    await owner.press(invited, "Withdraw")

    assert (await stranger.open(invited.shown_once)).status == 404


async def test_the_profile_and_logo_are_saved(owner):
    page = await owner.press("/console/organization", "Save profile", display_name="Acme")
    assert page.text(".switcher").startswith("Acme")

    async def upload(content):
        form, files = {"csrf": await owner.csrf()}, {"logo": ("logo.png", content)}
        return Page(await owner.post("/console/organization/logo", data=form, files=files))

    assert "must be a PNG" in (await upload(b"<svg/>")).refusal
    assert "at most 2 MiB" in (await upload(bytes(3 * 1024**2))).refusal
    assert "This form takes up to 10 MiB." in (await upload(bytes(11 * 1024**2))).text()
    page = await upload(picture("png"))
    assert (await owner.get(page.html.img["src"])).content == picture("png")
    assert not (await owner.press(page, "Remove")).html.img
