"""What a tenth of hosts that never answer costs the others."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from benchmarks.bench import Bench, Table, mib
from benchmarks.dns_servers import DnsServers
from benchmarks.processes import Cost, expect
from benchmarks.product import Installation
from benchmarks.web_servers import WebServers

# A silent site holds a slot for 20 seconds, so only a longer run shows whether slots run out.
_SECONDS = 30
_IS_STURDY = "host NOT LIKE '%9.test'"


class _Run(NamedTuple):
    """Counts only the nine tenths that are never silenced, or all if none is."""

    polls: int
    rate: float
    cost: Cost


class _Pair(NamedTuple):
    healthy: _Run
    among_silent: _Run

    @property
    def kept(self) -> float:
        return self.among_silent.rate / self.healthy.rate


def measure(bench: Bench) -> Table:
    table = Table(
        "A tenth of the hosts silent",
        ["Polls", "All healthy", "The healthy among silent", "Kept", "Range", "Daemon's memory"],
    )
    for name, run in _scenarios(bench):
        pairs = sorted((_Pair(run(False), run(True)) for _ in range(bench.repeats)), key=attrgetter("kept"))
        median = pairs[len(pairs) // 2]
        table.add(
            name,
            *(f"{each.rate:,.0f}/s" for each in median),
            f"{median.kept:.0%}",
            f"{pairs[0].kept:.0%} to {pairs[-1].kept:.0%}",
            mib(median.among_silent.cost),
        )
    return table


def _scenarios(bench: Bench) -> Iterator[tuple[str, Callable[[bool], _Run]]]:
    """Each function makes one run, with the frail tenth silent or not."""
    unknown, known = bench.installation(), bench.installation()
    unknown.add(bench.hosts(bench.zones))
    unknown.make_all_due()
    known.add(bench.hosts(bench.scaled(100_000)))

    def dns_polls(original: Installation, silent: bool) -> _Run:
        with DnsServers(bench.folder(), bench.zones) as dns:
            if silent:
                dns.silence_frail()
            return _run(bench, original, "dns", silent)

    def web_polls(methods: str, schemes: list[str], silent: bool) -> _Run:
        with WebServers(bench.folder(), bench.certificates, schemes, silent=silent) as web:
            run = _run(bench, known, methods, silent)
            served = web.take_traffic().requests.total()
        fetches = len(schemes) * len({*methods.split(",")} - {"dns"})
        expect(served >= fetches * run.polls, f"nginx saw {served} requests for {run.polls} polls")
        return run

    with DnsServers(bench.folder(), bench.zones):
        known.learn_zones()
        known.make_all_due()
        known.sql("UPDATE domains SET last_checked_at = NULL")
        web_polls("file", ["http"], False)  # or the first run alone would meet a cold resolver
        yield "File over HTTP; sites silent", partial(web_polls, "file", ["http"])
        yield "All methods and schemes; sites silent", partial(web_polls, "dns,file,meta", ["https", "http"])
    yield "DNS; known name servers fall silent", partial(dns_polls, known)
    yield "DNS, first poll; name servers silent", partial(dns_polls, unknown)


def _run(bench: Bench, original: Installation, methods: str, silent: bool) -> _Run:
    ca_file = bench.certificates.ca_file
    product = original.copy(bench.folder(), polling__methods=methods, network__ca_file=ca_file)
    shift = product.work_off(_SECONDS, among=(counted := _IS_STURDY if silent else "true"))
    rows = product.sql(
        "SELECT failure_code, count(*), min(last_checked_at), max(last_checked_at) FROM domains "
        f"WHERE last_checked_at IS NOT NULL AND {counted} "
        "AND id NOT IN (SELECT id FROM site_polls) GROUP BY 1"
    )
    expect([code for code, *_ in rows] == ["txt_missing"], f"healthy hosts ended in {rows}")
    [(_, polls, first, last)] = rows
    if "," in methods:  # the site half of a poll leaves no time behind
        last = shift.stopped_at * 10**6
    return _Run(polls, polls / (last - first) * 10**6, shift.cost)
