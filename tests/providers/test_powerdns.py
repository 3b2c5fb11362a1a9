import json

import httpx
import pytest

from domainproof_providers.errors import RefusedError, TemporaryError
from tests.support.vendors.catalogue import OURS, THEIRS, ZONE, against

pytestmark = against("powerdns")


def change_in(request):
    return json.loads(request.content)["rrsets"][0] if request.method == "PATCH" else {}


@pytest.mark.parametrize(
    ("version", "disabled", "changes"),
    [
        ("5.0.2", False, ["EXTEND", "PRUNE"]),
        ("5.10.0", False, ["EXTEND", "PRUNE"]),
        ("5.0.2", True, ["REPLACE"] * 2),
        ("5.1.0-alpha0", False, ["REPLACE"] * 2),
        ("5.0.1", False, ["REPLACE"] * 2),
        ("4.9.17", True, ["REPLACE"] * 2),
        (None, True, ["REPLACE"] * 2),
    ],
)
async def test_a_newer_server_is_sent_single_records_unless_it_would_drop_a_disabled_one(
    adapter, account, wire, zone, name, version, disabled, changes
):
    """Plays a newer server in front of the real one, which may be too old for EXTEND and PRUNE."""

    def newer_server(request):
        if request.url.path.endswith("/localhost"):
            return httpx.Response(200 if version else 403, json={"version": version})
        if "rrset_name" in request.url.params:
            rrsets = account.rrsets(name)
            if not str(version).startswith("5."):
                rrsets[0]["records"] = [each for each in rrsets[0]["records"] if not each["disabled"]]
            return httpx.Response(200, json={"rrsets": rrsets})
        if (change := change_in(request)).get("changetype") not in ("EXTEND", "PRUNE"):
            return None
        (record,) = change["records"]
        served = [each for each in account.rrsets(name)[0]["records"] if not each["disabled"]]
        others = [each for each in served if each["content"] != record["content"]]
        account.replace(ZONE, name, {"EXTEND": [*others, record], "PRUNE": others}[change["changetype"]])
        return httpx.Response(204)

    account.add(ZONE, name, THEIRS, disabled=disabled)
    wire.intercept = newer_server

    assert await adapter.publish(zone, name, OURS)
    assert account.values(name) == [OURS, THEIRS]
    await adapter.withdraw(zone, name, OURS)
    assert account.values(name) == [THEIRS]
    assert [change["changetype"] for change in map(change_in, wire.requests) if change] == changes


@pytest.mark.parametrize("before", [[], ["first"]], ids=["new set", "existing set"])
async def test_a_value_added_before_the_last_read_survives(adapter, account, wire, zone, name, before):
    """An older server has no conditional write, so a value added after that read is lost."""
    arriving = []

    def add_after_the_first_read(request):
        if request.url.path.endswith("/localhost") and arriving:
            account.add(ZONE, name, arriving.pop(), ttl=7200)

    for value in before:
        account.add(ZONE, name, value)
    wire.intercept = add_after_the_first_read

    arriving.append(THEIRS)
    assert await adapter.publish(zone, name, OURS)
    assert account.values(name) == [*before, OURS, THEIRS]
    arriving.append("zlast")
    await adapter.withdraw(zone, name, OURS)
    assert account.values(name) == [*before, THEIRS, "zlast"]


async def test_a_write_that_another_program_overwrote_is_made_again(adapter, account, wire, zone, name):
    def overwrite_once(request):
        if request.url.path.endswith("/notify"):
            account.replace(ZONE, name, [{"content": f'"{THEIRS}"', "disabled": False}])
            wire.intercept = None

    wire.intercept = overwrite_once

    assert await adapter.publish(zone, name, OURS)
    assert account.values(name) == [OURS, THEIRS]


async def test_our_value_is_not_switched_back_on(adapter, account, zone, name):
    account.add(ZONE, name, OURS, disabled=True)

    with pytest.raises(RefusedError, match="disabled"):
        await adapter.publish(zone, name, OURS)
    assert account.rrsets(name)[0]["records"] == [{"content": f'"{OURS}"', "disabled": True}]


async def test_a_zone_whose_id_is_escaped_takes_records(adapter, account):
    account.add_zone("_proofs.other.test")

    await adapter.publish(await adapter.find_zone("_proofs.other.test"), "a._proofs.other.test", OURS)

    assert account.values("a._proofs.other.test") == [OURS]


@pytest.mark.parametrize("path", ["/api/v1/", "/api/v1/servers/localhost"])
async def test_the_url_may_end_in_the_apis_own_path(connect, account, path):
    adapter = connect(url=account.credentials["url"] + path)

    assert (await adapter.label_account()).startswith("127.0.0.1:")


async def test_a_wrong_path_names_what_to_check(connect):
    with pytest.raises(RefusedError, match=r"/api/v1/servers/ns1\. Check url and server_id"):
        await connect(server_id="ns1").label_account()


async def test_a_failure_after_the_write_is_no_refusal(adapter, account, wire, zone, name):
    wire.intercept = lambda _: httpx.Response(429) if account.values(name) else None
    with pytest.raises(TemporaryError, match="429"):
        await adapter.publish(zone, name, OURS)
