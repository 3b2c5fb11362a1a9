import pytest

from tests.support.api import refusal

TEXT = {"customer": "1042", "note ü": '<b>"Bücher"</b>\n', "empty": ""}


async def test_it_is_given_at_first_and_replaced_whole(ctx, api):
    made = await api.ok("POST", "/domains", {"value": "shop.test", "metadata": TEXT})
    assert made["metadata"] == (await api.register("shop.test"))["metadata"] == TEXT
    ctx.clock.advance("1m")

    changed = await api.ok("PATCH", f"/domains/{made['id']}", {"metadata": {"plan": "gold"}})

    assert changed["metadata"] == {"plan": "gold"}
    assert await api.ok("GET", "/domains", params={"updated_since": changed["updated_at"]}) == {
        "domains": [changed]
    }
    assert changed["updated_at"] > made["updated_at"]
    assert (await api.ok("POST", "/domains", {"value": "shop.test", "metadata": {}}))["metadata"] == {}


async def test_the_most_that_is_allowed_fits_a_request(api):
    most = {f"{number:040}": "€" * 500 for number in range(50)}
    assert (await api.ok("POST", "/domains", {"value": "shop.test", "metadata": most}))["metadata"] == most


@pytest.mark.parametrize(
    "bad",
    [
        dict.fromkeys(map(str, range(51)), ""),
        {"k" * 41: ""},
        {"": "v"},
        {"a\nb": "v"},
        {"k": "v" * 501},
        {"k": "\0"},
        {"k": 1},
        {"k": {"nested": "v"}},
        ["k"],
    ],
)
async def test_what_is_past_a_limit_changes_nothing(api, bad):
    known = await api.ok("POST", "/domains", {"value": "known.test", "metadata": {"a": "b"}})
    for reply in (
        await api.post("/domains", json={"value": "new.test", "metadata": bad}),
        await api.patch(f"/domains/{known['id']}", json={"metadata": bad}),
    ):
        assert refusal(reply) == (422, "validation_error")
        assert "metadata" in reply.text or "NUL" in reply.text
    assert await api.ok("GET", "/domains") == {"domains": [known]}


async def test_no_other_field_can_be_patched(api):
    domain = await api.register("shop.test")
    reply = await api.patch(f"/domains/{domain['id']}", json={"metadata": {}, "value": "other.test"})
    assert refusal(reply) == (422, "validation_error")


def test_the_commands_set_and_remove_keys(cli):
    cli.json("add", "shop.test", "--metadata", "customer=1042", "--metadata", "plan=free")

    assert cli.run("metadata", "shop.test", "q=a=b", "--remove", "plan").stdout == "customer=1042\nq=a=b\n"
    assert "KEY=VALUE" in cli.run("metadata", "shop.test", "customer").stderr
