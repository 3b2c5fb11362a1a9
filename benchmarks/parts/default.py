"""Checks with the default settings (DNS, file and tag) of ordinary sites, beside the peer."""

from collections.abc import Callable

from benchmarks.bench import Bench, Table, each, times
from benchmarks.dns_servers import DnsServers
from benchmarks.peer import Peer
from benchmarks.processes import Cost, expect
from benchmarks.web_servers import Certificates, Traffic, WebServers
from domainproof.domains.checks.gathering import DIAGNOSE_EVERY
from domainproof.proofs.proof import Proof

_SITES = 400


def measure(bench: Bench) -> Table:
    count = bench.scaled(_SITES)
    table = Table(
        f"The default settings, {count:,} sites",
        ["Pass", "Handshakes", "Requests", "Bytes", "CPU a site", "Peer's CPU", "Lead by CPU"],
    )
    certificates = Certificates(bench.folder(), count)
    product = bench.installation(network__ca_file=certificates.ca_file)
    product.add(bench.hosts(count))
    proofs = [Proof(*row) for row in product.sql("SELECT host, token FROM domains")]
    tokens = {proof.host: proof.token for proof in proofs}
    traffic: dict[Cost, Traffic] = {}

    with (
        DnsServers(bench.folder(), count),
        WebServers(bench.folder(), certificates, ["https", "http"], ordinary=True) as web,
    ):

        def watched(run: Callable[[], Cost], status: int) -> Callable[[], Cost]:
            def run_and_count() -> Cost:
                web.take_traffic()
                cost = run()
                seen = traffic[cost] = web.take_traffic()
                expect(seen.requests[f"https {status}"] >= count, f"nginx saw {seen.requests}")
                return cost

            return run_and_count

        def compare(name: str, ours: Cost, theirs: Cost) -> None:
            seen = traffic[ours]
            counts = (f"{total / count:.1f}" for total in (seen.handshakes, seen.requests.total()))
            costs = (each(ours, count), each(theirs, count), times(theirs.cpu / ours.cpu))
            table.add(name, *counts, f"{seen.size / count:,.0f}", *costs)

        poll = watched(lambda: product.sweep(None, count, "txt_missing"), 404)
        first = poll()
        peer = Peer(bench.folder(), "dns+https", tokens, "absent", certificates.with_system_file)
        again, theirs, theirs_on_both = bench.medians(
            poll, watched(peer.run, 404), watched(lambda: peer.run("dns+https+http"), 404)
        )
        compare("Repeated poll; the peer asks HTTPS", again, theirs)
        compare("Repeated poll; the peer asks both schemes", again, theirs_on_both)
        compare("First poll", first, theirs)
        product.make_all_due(misses=DIAGNOSE_EVERY - 1)
        compare("Every sixth poll", poll(), theirs)

        for proof in proofs:
            web.publish(proof.file_path, proof.txt_value)
            web.publish(f"/.well-known/pki-validation/{proof.token}.txt", proof.token)
        confirm = watched(lambda: product.sweep(None, count, None), 200)
        confirm()
        again, theirs = bench.medians(confirm, watched(lambda: peer.run("https", "found"), 200))
        compare("Re-check of a file", again, theirs)
    return table
