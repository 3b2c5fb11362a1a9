"""What a tenth of hosts that never answer costs the others."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.bench import Bench, Table, mib, verdict
from benchmarks.dns_servers import DnsServers
from benchmarks.processes import Cost, expect
from benchmarks.product import Installation
from benchmarks.web_servers import WebServers

# A silent site holds a slot for 20 seconds, so only a longer run shows whether slots run out.
_SECONDS = {False: 8, True: 30}
_IS_STURDY = "host NOT LIKE '%9.test'"


class _Run(NamedTuple):
    """Counts only the nine tenths that are never silenced, or all if none is."""

    polls: int
    rate: float
    cost: Cost


def measure(bench: Bench) -> Table:
    table = Table(
        "A tenth of the hosts silent",
        ["Polls", "All healthy", "The healthy among silent", "Kept", "Daemon's memory", "Target"],
    )
    for name, healthy, among_silent in _scenarios(bench):
        kept = among_silent.rate / healthy.rate
        rates = (f"{run.rate:,.0f}/s" for run in (healthy, among_silent))
        table.add(name, *rates, f"{kept:.0%}", mib(among_silent.cost), verdict("80%", kept >= 0.8))
    return table


def _scenarios(bench: Bench) -> Iterator[tuple[str, _Run, _Run]]:
    unknown, known = bench.installation(), bench.installation()
    unknown.add(bench.hosts(bench.zones))
    unknown.make_all_due()
    known.add(bench.hosts(bench.scaled(100_000)))

    def first_polls(*, silent: bool) -> _Run:
        with DnsServers(bench.folder(), bench.zones) as dns:
            if silent:
                dns.silence_frail()
            return _run(bench, unknown, "dns", silent)

    def web_polls(methods: str, schemes: list[str], *, silent: bool) -> _Run:
        with WebServers(bench.folder(), bench.certificates, schemes, silent=silent) as web:
            run = _run(bench, known, methods, silent)
            served, fetches = (
                web.take_traffic().requests.total(),
                len(schemes) * len({*methods.split(",")} - {"dns"}),
            )
        expect(served >= fetches * run.polls, f"nginx saw {served} requests for {run.polls} polls")
        return run

    with DnsServers(bench.folder(), bench.zones) as dns:
        known.learn_zones()
        known.make_all_due()
        known.sql("UPDATE domains SET last_checked_at = NULL")
        for name, methods, schemes in (
            ("File over HTTP", "file", ["http"]),
            ("All methods and schemes", "dns,file,meta", ["https", "http"]),
        ):
            runs = [web_polls(methods, schemes, silent=silent) for silent in (False, True)]
            yield f"{name}; sites silent", runs[0], runs[1]
        healthy = _run(bench, known, "dns", silent=False)
        dns.silence_frail()
        yield "DNS; known name servers fall silent", healthy, _run(bench, known, "dns", silent=True)
    yield "DNS, first poll; name servers silent", first_polls(silent=False), first_polls(silent=True)


def _run(bench: Bench, original: Installation, methods: str, silent: bool) -> _Run:
    ca_file = bench.certificates.ca_file
    product = original.copy(bench.folder(), polling__methods=methods, network__ca_file=ca_file)
    cost = product.work_off(_SECONDS[silent], among=(counted := _IS_STURDY if silent else "true")).cost
    rows = product.sql(
        "SELECT failure_code, count(*), max(last_checked_at) - min(last_checked_at) FROM domains "
        f"WHERE last_checked_at IS NOT NULL AND {counted} GROUP BY 1"
    )
    expect([code for code, _, _ in rows] == ["txt_missing"], f"healthy hosts ended in {rows}")
    [(_, polls, microseconds)] = rows
    return _Run(polls, polls / microseconds * 10**6, cost)
