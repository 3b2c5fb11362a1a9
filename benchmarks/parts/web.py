"""Polls for a file that is not there yet, beside the peer."""

from benchmarks.bench import Bench, Table, each, rate, times
from benchmarks.dns_servers import DnsServers
from benchmarks.peer import Peer
from benchmarks.processes import Cost, expect
from benchmarks.web_servers import WebServers

_CROWD = 500


def measure(bench: Bench) -> Table:
    table = Table(
        "File polls",
        ["Sites", "Hosts", "Most at once", "CPU a check", "Rate", "Peer's CPU", "Peer's rate", "Lead by CPU"],
    )
    with DnsServers(bench.folder(), bench.zones):
        table.add("HTTP", *_compare(bench, ["http"], 5000))
        table.add("HTTP, a second for each reply", *_compare(bench, ["http"], 5000, slow=True))
        table.add("HTTPS", *_compare(bench, ["https"], 1500))
        table.add("Both, of which the peer asks HTTPS", *_compare(bench, ["https", "http"], 1500))
    return table


def _compare(bench: Bench, schemes: list[str], size: int, *, slow: bool = False) -> list[str]:
    count, ca_file = bench.scaled(size), bench.certificates.ca_file
    product = bench.installation(network__ca_file=ca_file)
    product.add(bench.hosts(count))
    tokens = dict(product.sql("SELECT host, token FROM domains"))
    crowds = []
    with WebServers(bench.folder(), bench.certificates, schemes, slow=slow) as web:

        def confirm(asked: list[str]) -> int:
            traffic = web.take_traffic()
            expected = {f"{scheme} 404": count for scheme in asked}
            expect(traffic.requests == expected, f"nginx saw {traffic.requests}")
            return traffic.most_connections

        def poll() -> Cost:
            cost = product.sweep("file", count, "file_missing")
            crowds.append(confirm(schemes))
            return cost

        def ask_peer() -> Cost:
            cost = peer.run()
            confirm(schemes[:1])
            return cost

        poll()  # the first also writes each domain's history
        peer = Peer(
            bench.folder(),
            schemes[0],
            tokens,
            "absent",
            bench.certificates.with_system_file,
            concurrency=_CROWD if slow else None,
        )
        web.take_traffic()
        ours, theirs = (poll(), ask_peer()) if slow or len(schemes) > 1 else bench.medians(poll, ask_peer)
    figures = [figure(cost, count) for cost in (ours, theirs) for figure in (each, rate)]
    return [f"{count:,}", f"{crowds[-1]:,}", *figures, times(theirs.cpu / ours.cpu)]
