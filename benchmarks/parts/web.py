"""Polls for a file that is not there yet, beside the peer."""

from benchmarks.bench import Bench, Table, each, rate, times, verdict
from benchmarks.dns_servers import DnsServers
from benchmarks.peer import Peer
from benchmarks.processes import Cost, expect
from benchmarks.web_servers import WebServers


def measure(bench: Bench) -> Table:
    table = Table(
        "File polls",
        ["Site", "Hosts", "CPU a check", "Rate", "Peer's CPU", "Peer's rate", "Lead by CPU", "Target"],
    )
    with DnsServers(bench.folder(), bench.zones):
        table.add("HTTP only", *_compare(bench, ["http"], bench.scaled(5000), has_target=True))
        table.add("HTTPS only", *_compare(bench, ["https"], bench.scaled(2500), has_target=True))
        table.add("Both; the peer asks one", *_compare(bench, ["https", "http"], bench.scaled(2500)))
    return table


def _compare(bench: Bench, schemes: list[str], count: int, *, has_target: bool = False) -> list[str]:
    ca_file = bench.certificates.ca_file
    product = bench.installation(network__ca_file=ca_file)
    product.add(bench.hosts(count))
    with WebServers(bench.folder(), bench.certificates, schemes) as web:
        product.sweep("file", count, "file_missing")
        peer = Peer(
            bench.folder(),
            schemes[0],
            dict(product.sql("SELECT host, token FROM domains")),
            "absent",
            ca_file,
        )
        web.take_requests()

        def served(cost: Cost, asked: list[str]) -> Cost:
            requests = web.take_requests()
            expect(requests == {f"{scheme} 404": count for scheme in asked}, f"nginx saw {requests}")
            return cost

        ours, theirs = bench.medians(
            lambda: served(product.sweep("file", count, "file_missing"), schemes),
            lambda: served(peer.run(), schemes[:1]),
        )
    lead = theirs.cpu / ours.cpu
    figures = [figure(cost, count) for cost in (ours, theirs) for figure in (each, rate)]
    return [f"{count:,}", *figures, times(lead), verdict("1x", lead >= 1) if has_target else ""]
