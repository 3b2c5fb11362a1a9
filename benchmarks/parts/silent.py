"""What a tenth of hosts that never answer costs the others."""

from benchmarks.bench import Bench, Table, mib, verdict
from benchmarks.dns_servers import DnsServers
from benchmarks.processes import expect
from benchmarks.product import Installation
from benchmarks.web_servers import WebServers

# A silent site holds a slot for 20 seconds, so only a longer run shows whether slots run out.
_HEALTHY_SECONDS, _SILENT_SECONDS = 10, 30


def measure(bench: Bench) -> Table:
    table = Table(
        "A tenth of the hosts silent",
        ["Polls", "All healthy", "The healthy among silent", "Kept", "Daemon's memory", "Target"],
    )
    original = bench.installation()
    original.add(bench.hosts(bench.scaled(100_000)))

    def copy(methods: str) -> Installation:
        ca_file = bench.certificates.ca_file
        return original.copy(bench.folder(), polling__methods=methods, network__ca_file=ca_file)

    def compare(name: str, healthy: float, product: Installation) -> None:
        shift = product.work_off(_SILENT_SECONDS)
        kept = _healthy_rate(product) / healthy
        rates = (f"{rate:,.0f}/s" for rate in (healthy, kept * healthy))
        table.add(name, *rates, f"{kept:.0%}", mib(shift.cost), verdict("80%", kept >= 0.8))

    def baseline(methods: str) -> float:
        return copy(methods).work_off(_HEALTHY_SECONDS).rate("txt_missing")

    with DnsServers(bench.folder(), bench.zones) as dns:
        original.learn_zones()
        original.make_all_due()
        original.sql("UPDATE domains SET last_checked_at = NULL")
        for name, methods, schemes in (
            ("File over HTTP, silent sites", "file", ["http"]),
            ("All methods and schemes, silent sites", "dns,file,meta", ["https", "http"]),
        ):
            with WebServers(bench.folder(), bench.certificates, schemes):
                healthy = baseline(methods)
            with WebServers(bench.folder(), bench.certificates, schemes, silent=True) as web:
                compare(name, healthy, product := copy(methods))
                fetches = len(schemes) * len(set(methods.split(",")) - {"dns"})
                served, (count, _) = web.take_requests().total(), _healthy_checks(product)
                expect(served >= fetches * count, f"nginx saw {served} requests for {count} polls")
        healthy = baseline("dns")
        dns.silence_frail()
        compare("DNS, silent name servers", healthy, product := copy("dns"))
        failed = product.sql(
            "SELECT DISTINCT host LIKE '%9.test' FROM domains WHERE failure_code != 'txt_missing'"
        )
        expect(failed == [(True,)], "only silent zones should have failed, and some of them")
    return table


def _healthy_checks(product: Installation) -> tuple[int, float]:
    """How many there were, and the seconds from the start of the first to the start of the last."""
    [(count, span)] = product.sql(
        "SELECT count(last_checked_at), max(last_checked_at) - min(last_checked_at) FROM domains "
        "WHERE host NOT LIKE '%9.test'"
    )
    return count, span / 10**6


def _healthy_rate(product: Installation) -> float:
    count, seconds = _healthy_checks(product)
    return count / seconds
