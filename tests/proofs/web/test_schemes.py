"""Sites with several addresses."""

import itertools

import pytest

from domainproof.proofs.proof import Proof
from domainproof.proofs.results import Depth
from domainproof.proofs.web import schemes
from domainproof.proofs.web.file import check_file
from domainproof.proofs.web.meta import check_meta
from tests.support.fetching import drip, fetcher_for
from tests.support.website import NOT_FOUND, Raw, Reply, Website, html, redirect

PROOF = Proof("shop.test", "5f1e" * 8)
A, B, C, DOWN = "127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.4"
PROVING = {PROOF.file_path: Reply(PROOF.txt_value), "/": html(PROOF.meta_tag)}


@pytest.fixture
def web(tmp_path):
    with Website(tmp_path, (A, B, C)) as website:
        yield website


def by_address(sites):
    def site(request):
        chosen = sites.get(request.address, NOT_FOUND)
        return chosen.get(request.path, NOT_FOUND) if isinstance(chosen, dict) else chosen

    return site


async def check(web, addresses, depth=Depth.FULL, method=check_file, www=(), **options):
    table = {PROOF.host: list(addresses), "www.shop.test": list(www)}
    return (await method(fetcher_for(web, table, **options), PROOF, depth)).best


@pytest.mark.parametrize("method", [check_file, check_meta])
@pytest.mark.parametrize(
    ("at_b", "codes"),
    [
        (PROVING, [None]),
        (html("<p>Hello"), ["file_is_html", "meta_missing"]),
        (Reply("", 500), ["http_status"]),
        (Raw(b""), ["file_missing", "meta_missing"]),
        (redirect(f"https://shop.test{PROOF.file_path}"), ["tls_failed"]),
    ],
)
async def test_the_verdict_does_not_depend_on_the_order_of_addresses(web, method, at_b, codes):
    web.serve(PROOF.host, by_address({A: {"/": html("<p>Hello")}, B: at_b}))
    results = [await check(web, order, method=method) for order in itertools.permutations([A, B, DOWN])]
    (code,) = {result.code for result in results}
    assert code in codes


async def test_the_reason_names_the_server_that_differs(web):
    web.serve(PROOF.host, by_address({B: Reply("old token")}))
    assert f"this is from {B}" in (await check(web, [A, B])).reason


@pytest.mark.parametrize(("at_c", "code"), [(PROVING, None), (NOT_FOUND, "file_missing")])
@pytest.mark.parametrize("order", [(A, B), (B, A)])
async def test_each_server_behind_a_redirect_is_asked(web, order, at_c, code):
    web.serve(PROOF.host, by_address({A: redirect(f"http://www.shop.test{PROOF.file_path}")}))
    web.serve("www.shop.test", by_address({C: at_c}))
    assert (await check(web, order, www=[A, B, C, DOWN])).code == code


async def test_one_server_cannot_clear_another_of_reflecting(web):
    def site(request):
        return Reply(request.path[-36:-4]) if request.address == B else NOT_FOUND

    web.serve(PROOF.host, site)
    for order in ([A, B], [B, A]):
        assert (await check(web, order)).code == "file_reflected"


async def test_polls_ask_one_server_each_and_take_turns(web):
    web.serve(PROOF.host, by_address({B: PROVING}))
    polls = [await check(web, order, Depth.POLL) for order in ([A, B, C], [C, A, B], [B, C, A])]
    assert sum(poll.found for poll in polls) == 1
    assert sorted(request.address for request in web.requests) == [A, B, B, C]  # with the decoy


async def test_no_absence_while_a_server_is_left_unasked(web, monkeypatch):
    monkeypatch.setattr(schemes, "_TIMEOUTS_PER_SCHEME", 0)
    web.serve(PROOF.host, by_address({B: PROVING}))
    assert (await check(web, [A, B])).code == "timeout"


async def test_each_failed_connection_is_evidence(web):
    web.serve(PROOF.host, by_address({B: Raw(drip(web, b"HTTP/"))}))
    result = await check(web, [DOWN, A, B], timeout=0.4)
    assert result.code == "file_missing"
    assert [
        (each.url.partition(":")[0], each.address, each.status) for each in result.evidence.exchanges
    ] == [
        *(("https", address, None) for address in (DOWN, A, B)),
        ("http", DOWN, None),
        ("http", A, 404),
        ("http", B, None),
    ]
