import subprocess
import sys
import tomllib
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof_providers.detection import describe, detect
from domainproof_providers.registry import all_providers

TABLE = tomllib.loads(files("domainproof_providers").joinpath("nameservers.toml").read_text())
EXAMPLES = {
    pattern.replace("*", "a1").replace("#", "7"): provider
    for provider, entry in TABLE.items()
    for pattern in entry["servers"]
}


def test_every_pattern_names_its_own_provider():
    assert len(TABLE) == 77
    assert {name: detect([name]).provider for name in EXAMPLES} == EXAMPLES


@pytest.mark.parametrize(
    ("nameserver", "provider"),
    [
        ("ADA.NS.Cloudflare.com.", "cloudflare"),
        ("ns-1882.awsdns-43.co.uk", "route53"),
        ("ns3.dnsimple-edge.io", "dnsimple"),
        ("a.dns.gandi.net", "gandi"),
        ("dns4.p08.nsone.net", "ns1"),
        ("dns1.registrar-servers.com", "namecheap"),
    ],
)
def test_real_name_servers_are_recognized(nameserver, provider):
    assert detect([nameserver]).provider == provider


@pytest.mark.parametrize(
    "nameserver",
    [
        "ns1.dnsone.com",
        "ns.cache.net",
        "he.net",
        "ns-1.awsdns-x.com",
        "ns-1.x.awsdns-01.com",
        "ns.example.test",
        "",
    ],
)
def test_lookalikes_are_not(nameserver):
    assert detect([nameserver]) is None


def test_only_the_whole_name_counts():
    assert detect(f"{name}.other.test" for name in EXAMPLES) is None
    assert detect([]) is None


def test_shared_name_servers_offer_each_candidates_adapter():
    ns1, google = detect(["dns1.p05.nsone.net"]), detect(["ns-cloud-c1.googledomains.com"])

    assert (ns1.provider, ns1.mixed, ns1.adapters) == ("ns1", False, ("ns1", "netlify"))
    assert (google.others, google.adapters) == (("squarespace",), ("google",))


def test_a_mixed_set_goes_to_the_majority():
    found = detect(["ada.ns.cloudflare.com", "ns1.linode.com", "ns2.linode.com", "ns1.he.net"])

    assert (found.provider, found.others) == ("linode", ("cloudflare", "hurricane"))
    assert (found.mixed, found.adapters) == (True, ("linode", "cloudflare"))


def test_an_unknown_server_among_known_ones_makes_the_set_mixed():
    assert detect(["ns1.he.net", "ns.example.test"]).mixed
    assert not detect(["ns1.he.net", "ns2.he.net"]).mixed


@given(st.lists(st.sampled_from(list(EXAMPLES)), min_size=1, max_size=6), st.text())
def test_order_case_and_strangers_do_not_change_the_provider(names, stranger):
    disguised = [f"{name.upper()}." for name in reversed(names)]

    assert detect([*disguised, f"{stranger}.test"]).provider == detect(names).provider


def test_descriptions_say_how_to_add_a_record_by_hand():
    assert (describe("namecheap").record_name, describe("namecheap").name_field) == ("relative", "Host")
    assert describe("namecheap_hosting").record_name == "full"
    assert describe("nobody") is None
    for known in map(describe, TABLE):
        assert known.record_name in ("relative", "full", "unknown")
        assert known.console_url is None or known.console_url.startswith("https://")
        assert all(map(describe, known.shared_with))


def test_every_hosted_adapter_can_be_detected():
    assert [
        provider.id for provider in all_providers() if not provider.server and not describe(provider.id)
    ] == []


def test_detecting_loads_no_http_client_and_listing_loads_no_aws_sdk():
    script = """
import sys
from domainproof_providers import detection, registry
assert detection.detect(["ns-1.awsdns-01.com"]).adapters == ("route53",) and "httpx" not in sys.modules
assert registry.all_providers() and not {"boto3", "botocore"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
