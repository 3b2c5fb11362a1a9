"""Faults that other DNS clients shipped. Each test names the public report."""

import json

import pytest

from domainproof_providers.errors import ZoneNotFoundError
from tests.support.vendors.catalogue import CHILD, ONLY_CHILD, OURS, THEIRS, ZONE, against

SPF = "v=spf1 include:mail.test -all"


@against("google")
async def test_cert_manager_1655_cleaning_up_leaves_unrelated_values(adapter, account, zone, name):
    account.add(ZONE, name, SPF)
    await adapter.publish(zone, name, OURS)

    await adapter.withdraw(zone, name, OURS)

    assert account.values(name) == [SPF]


@against("route53")
async def test_certd_791_a_write_is_never_an_upsert_of_one_value(adapter, account, wire, zone, name):
    account.add(ZONE, name, SPF)

    await adapter.publish(zone, name, OURS)

    assert account.values(name) == [OURS, SPF]
    assert not any(b"UPSERT" in request.content for request in wire.requests)


@against("powerdns")
async def test_powerdns_13881_a_second_value_does_not_replace_the_first(adapter, account, zone, name):
    await adapter.publish(zone, name, OURS)
    await adapter.publish(zone, name, THEIRS)

    assert account.values(name) == [OURS, THEIRS]


@against("powerdns")
async def test_powerdns_11473_a_disabled_neighbour_survives(adapter, account, zone, name):
    account.add(ZONE, name, THEIRS, ttl=900, disabled=True)
    before = account.rrsets(name)

    await adapter.publish(zone, name, OURS)
    assert account.values(name) == [OURS, THEIRS]
    await adapter.withdraw(zone, name, OURS)

    assert account.rrsets(name) == before


@against("route53")
async def test_lexicon_244_an_existing_set_is_joined(adapter, account, zone, name):
    account.add(ZONE, name, THEIRS)

    assert await adapter.publish(zone, name, OURS)
    assert account.values(name) == [OURS, THEIRS]


@against("google")
async def test_certbot_8523_the_deletion_carries_the_stored_ttl(adapter, account, wire, zone, name):
    account.add(ZONE, name, THEIRS, ttl=21600)

    await adapter.publish(zone, name, OURS)

    assert json.loads(wire.requests[-1].content)["deletions"][0]["ttl"] == 21600
    assert account.values(name) == [OURS, THEIRS]


@against("linode")
async def test_acme_sh_5227_the_last_of_102_domains_is_found(adapter, account):
    account.filters = False
    while len(account.zones) < 102:
        last = account.add_zone(f"zone{len(account.zones)}.test")

    assert (await adapter.find_zone(last.name)).id == last.id


@against("digitalocean")
async def test_terraform_digitalocean_978_the_last_of_46_records_is_found(adapter, account, zone, name):
    for value in [*map(str, range(45)), OURS]:
        account.add(ZONE, name, value)

    assert await adapter.publish(zone, name, OURS) is False
    assert len(account.records) == 46


@against("dnsimple")
async def test_external_dns_468_later_pages_are_read(adapter, account, zone, name):
    for value in [*map(str, range(60)), OURS]:
        account.add(ZONE, name, value)

    await adapter.withdraw(zone, name, OURS)

    assert account.values(name) == sorted(map(str, range(60)))


@against("cloudflare")
async def test_lexicon_233_a_delegated_zones_record_never_goes_into_its_parent(adapter, account):
    await adapter.publish(await adapter.find_zone(CHILD), f"_service-verify.{CHILD}", OURS)
    assert [record.zone.name for record in account.records] == [CHILD]

    with pytest.raises(ZoneNotFoundError, match=f"holds {ZONE}, but us.{ZONE} is delegated"):
        await adapter.find_zone(f"us.{ZONE}")


@against("azure")
async def test_win_acme_1143_an_account_with_only_the_child_zone_is_enough(adapter, account):
    await adapter.publish(await adapter.find_zone(ONLY_CHILD), f"_service-verify.{ONLY_CHILD}", OURS)

    assert [(record.zone.name, record.relative_name) for record in account.records] == [
        (ONLY_CHILD, "_service-verify")
    ]


@against("digitalocean")
async def test_godaddy_webhook_35_a_zone_seen_only_internally_costs_the_name_no_label(adapter, account):
    record = f"_service-verify.app.internal.{ZONE}"
    with pytest.raises(ZoneNotFoundError, match=f"holds {ZONE}, but"):
        await adapter.find_zone(f"internal.{ZONE}")

    await adapter.publish(await adapter.find_zone(ZONE), record, OURS)

    assert [held.name for held in account.records] == [record]


@against("cloudflare")
async def test_lego_2521_content_is_sent_in_quotes(adapter, account, zone, name):
    await adapter.publish(zone, name, OURS)

    assert [record.content for record in account.records] == [f'"{OURS}"']


@against("cloudflare")
async def test_libdns_cloudflare_13_cleaning_up_matches_every_form_of_the_value(adapter, account, zone, name):
    for content in (OURS, f'"{OURS}"', f'"{OURS[:5]}" "{OURS[5:]}"', THEIRS):
        account.store(account.zone(name=ZONE), name, content)

    await adapter.withdraw(zone, name, OURS)

    assert account.values(name) == [THEIRS]
