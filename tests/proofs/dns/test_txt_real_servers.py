"""The DNS proof against BIND, NSD and a validating Unbound."""

import subprocess
import sys
from contextlib import aclosing

import pytest

from domainproof.proofs.dns.txt import check_txt
from domainproof.proofs.dns.wildcards import hidden_wildcard
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import Depth
from tests.support.real_dns import OTHER_NSD, RealDns, Zone

TOKEN = "5f" * 16
VALUE = f'"service-verify={TOKEN}"'
TXT = f"_service-verify TXT {VALUE}"
NSEC, NSEC3 = (), ("-3", "-")
EXPIRED = ("-s", "20200101000000", "-e", "20200201000000")
ELSEWHERE = (OTHER_NSD,)


def chain(length):
    names = ["_service-verify", *(f"c{n}" for n in range(length))]
    return "\n".join([*map("{} CNAME {}".format, names, names[1:]), f"{names[-1]} TXT {VALUE}"])


ZONES = [
    Zone("plain.test", f"{TXT}\nproof TXT {VALUE}\n_service-verify.out CNAME proof.signed.test."),
    Zone(
        "signed.test",
        f"""{TXT}
        proof TXT {VALUE}
        _service-verify.out CNAME proof.plain.test.
        _service-verify.in CNAME proof
        *.wild TXT {VALUE}
        *.parked CNAME proof.plain.test.
        old DNAME new
        _service-verify.app.new TXT {VALUE}
        broken CNAME www.wrong-ds.test.
        _service-verify.broken TXT {VALUE}
        _service-verify.edited TXT "before"
        _service-verify.to-bogus CNAME _service-verify.wrong-ds.test.
        *.sites A 127.0.0.1
        own.sites A 127.0.0.1
        x.inner.sites A 127.0.0.1""",
        NSEC,
        after_signing=('"before"', VALUE),
    ),
    Zone("child.signed.test", TXT, NSEC, servers=ELSEWHERE),
    Zone("loose.signed.test", TXT, servers=ELSEWHERE),
    Zone("_service-verify.a.signed.test", f"@ TXT {VALUE}", NSEC, servers=ELSEWHERE),
    Zone("_service-verify.b.signed.test", f"@ TXT {VALUE}", servers=ELSEWHERE),
    Zone("_service-verify.c.signed.test", f"@ TXT {VALUE}", NSEC),
    Zone("_service-verify.d.signed.test", f"@ TXT {VALUE}"),
    Zone("parked.test", "* CNAME proof.plain.test.", NSEC),
    Zone("hashed.test", TXT, NSEC3, "ED25519"),
    Zone("rsa.test", TXT, NSEC, "RSASHA256"),
    Zone("wrong-ds.test", TXT, NSEC, wrong_ds=True),
    Zone("expired.test", TXT, EXPIRED),
    Zone("turned.test", "_service-verify CNAME was.plain.test.", NSEC, after_signing=("was.", "proof.")),
    Zone(
        "crowded.test", "\n".join([TXT, *(f'_service-verify TXT "{n}{"x" * 200}"' for n in range(60))]), NSEC
    ),
    Zone("long.test", chain(16)),
    Zone("longer.test", chain(17)),
    Zone("loop.test", "_service-verify CNAME a\na CNAME _service-verify"),
]


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with RealDns(tmp_path_factory.mktemp("dns")) as servers:
        servers.serve(ZONES)
        yield servers


async def check(servers, host, **settings):
    async with aclosing(servers.resolver(**settings)) as resolver:
        return await check_txt(resolver, Proof(host, TOKEN), Depth.DIAGNOSE)


@pytest.mark.parametrize(
    ("host", "validated"),
    [
        ("plain.test", False),
        ("long.test", False),
        ("signed.test", True),
        ("hashed.test", True),
        ("rsa.test", True),
        ("crowded.test", True),
        ("in.signed.test", True),
        ("out.signed.test", False),
        ("out.plain.test", False),
        ("app.wild.signed.test", True),
        ("app.old.signed.test", True),
        ("broken.signed.test", True),
        ("child.signed.test", True),
        ("loose.signed.test", False),
        ("a.signed.test", True),
        ("b.signed.test", False),
        ("c.signed.test", True),
        ("d.signed.test", False),
    ],
)
async def test_finds_the_proof_and_says_whether_every_link_is_signed(servers, host, validated):
    result = await check(servers, host)
    assert (result.reason, result.evidence.dnssec_validated) == (None, validated)


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("wrong-ds.test", "dnssec_bogus"),
        ("expired.test", "dnssec_bogus"),
        ("edited.signed.test", "dnssec_bogus"),
        ("turned.test", "dnssec_bogus"),
        ("to-bogus.signed.test", "dnssec_bogus"),
        ("parked.test", "txt_missing"),
        ("www.hashed.test", "txt_misplaced"),
        ("loop.test", "cname_loop"),
        ("longer.test", "cname_loop"),
        ("www.unregistered.test", "domain_not_found"),
    ],
)
async def test_names_the_failure(servers, host, code):
    assert (await check(servers, host)).code == code


@pytest.mark.parametrize(
    ("host", "code", "validated"),
    [
        ("signed.test", None, True),
        ("out.signed.test", None, False),
        ("edited.signed.test", "dnssec_bogus", False),
        ("parked.test", "txt_missing", False),
        ("loop.test", "cname_loop", False),
    ],
)
async def test_through_the_resolver_alone(servers, host, code, validated):
    result = await check(servers, host, authoritative=False)
    assert (result.code, result.evidence.dnssec_validated) == (code, validated)


@pytest.mark.parametrize("authoritative", [True, False])
async def test_hidden_wildcards(servers, authoritative):
    expected = {
        "app.sites": "*.sites.signed.test",
        "a.b.sites": "*.sites.signed.test",
        "app.parked": "*.parked.signed.test",
        "own.sites": None,
        "inner.sites": None,
        "app.own.sites": None,
        "app.old": None,
    }
    async with aclosing(servers.resolver(authoritative=authoritative)) as resolver:
        seen = {
            name: await hidden_wildcard(resolver, Proof(f"{name}.signed.test", TOKEN)) for name in expected
        }
    assert seen == expected


@pytest.mark.parametrize("host", ["expired.test", "none.expired.test"])
async def test_names_the_servers_whose_signatures_expired(servers, host):
    reason = (await check(servers, host)).reason
    assert "on bind.dns.test and nsd.dns.test expired on 2020-02-01" in reason


async def test_reports_a_validating_resolver(servers):
    async with aclosing(servers.resolver()) as resolver:
        [report] = await resolver.health.resolvers()
        assert (report.fault, report.validates_dnssec) == (None, True)
        assert await resolver.health.port_53_is_open()


async def test_a_cached_absence_delays_nobody_and_opens_no_way_round_dnssec(tmp_path):
    def child(host, signing=None, **options):
        return Zone(f"_service-verify.{host}", f"@ TXT {VALUE}", signing, servers=ELSEWHERE, **options)

    parked = "*.parked CNAME nothing.plain.test."
    others = [Zone("plain.test"), Zone("nsec3.test", "", NSEC3)]
    children = [
        *(child("a.nsec.test"), child("b.nsec.test", NSEC), child("a.nsec3.test")),
        *(child(host, forged_cut=True) for host in ("x.nsec.test", "parked.nsec.test")),
    ]
    hosts = ["nsec.test", *(zone.name.partition(".")[2] for zone in children)]
    with RealDns(tmp_path) as servers:
        servers.serve([*others, Zone("nsec.test", parked, NSEC)])
        for host in hosts:
            for rdtype in ("TXT", "DNSKEY"):
                assert servers.ask_resolver(f"_service-verify.{host}", rdtype).rcode().name == "NXDOMAIN"
        servers.serve([*others, Zone("nsec.test", f"{parked}\n{TXT}", NSEC), *children])
        results = {host: await check(servers, host) for host in hosts}
    assert {host: (result.code, result.evidence.dnssec_validated) for host, result in results.items()} == {
        "nsec.test": (None, True),
        "a.nsec.test": (None, False),
        "b.nsec.test": (None, True),
        "a.nsec3.test": (None, False),
        "x.nsec.test": ("dnssec_bogus", False),
        "parked.nsec.test": ("dnssec_bogus", False),
    }


def test_checks_load_cryptography_only_for_signatures_and_print_no_warning():
    program = """
import sys, domainproof.proofs.dns.txt
assert "dns.dnssec" not in sys.modules
import domainproof.proofs.dns.signatures
"""
    done = subprocess.run([sys.executable, "-W", "always", "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
