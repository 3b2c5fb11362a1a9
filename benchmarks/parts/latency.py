"""How long a person and a webhook receiver wait while a large import is added and polled."""

import contextlib
import json
import queue
import statistics
import threading
import time
from collections.abc import Iterator
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from benchmarks.bench import Bench, Table, verdict
from benchmarks.dns_servers import DnsServers, zone_name
from benchmarks.processes import expect, wait_until
from benchmarks.web_servers import WebServers

_PROBES = 20
_RECEIVER = ("127.5.0.1", 8080)


def measure(bench: Bench) -> Table:
    count = bench.scaled(200_000)
    table = Table(
        f"Waiting during an import of {count:,} domains",
        ["The import is polled by", "Waiting for", "Median", "Longest", "Target"],
    )
    with (
        DnsServers(bench.folder(), bench.zones),
        WebServers(bench.folder(), bench.certificates, ["https", "http"]) as web,
        _receiver() as delays,
    ):
        for name, methods in (("DNS", "dns"), ("all three methods", "dns,file,meta")):
            checks = _probe_during_import(bench, web, methods, count)
            wait_until(lambda: delays.qsize() >= _PROBES, "a delivery of every event", 30)
            deliveries = [delays.get() for _ in range(_PROBES)]
            for what, waits in (("a named check", checks), ("a webhook delivery", deliveries)):
                figures = (f"{wait:.2f} s" for wait in (statistics.median(waits), max(waits)))
                table.add(name, what, *figures, verdict("under 1 s", max(waits) < 1))
    return table


def _probe_during_import(bench: Bench, web: WebServers, methods: str, count: int) -> list[float]:
    """Verify domains of the importing organization through the API, and return how long each call took."""
    product = bench.installation(
        polling__methods=methods, polling__initial="1s", network__ca_file=bench.certificates.ca_file
    )
    hosts = product.write_hosts(bench.hosts(count))
    product.run("webhook", "add", "http://{}:{}/".format(*_RECEIVER), "--event", "domain.verified")
    headers = {"Authorization": f"Bearer {product.json('token', 'create')['token']}"}
    waits = []
    with (
        product.daemon() as daemon,
        product.start("add", "--file", hosts) as adding,
        httpx.Client(base_url="http://127.0.0.1:8300", headers=headers, timeout=60) as api,
    ):
        wait_until(lambda: product.sql("SELECT 1 FROM history LIMIT 1"), "the first polls")
        for number in range(_PROBES):
            new = {"target_type": "domain", "value": f"probe.{zone_name(number % bench.zones)}"}
            domain = api.post("/domains", json=new).raise_for_status().json()
            web.publish(domain["verification_file_path"], domain["verification_file_content"])
            began = time.perf_counter()
            checked = api.post(f"/domains/{domain['id']}/verify").raise_for_status().json()
            waits.append(time.perf_counter() - began)
            expect(checked["verification_status"] == "verified", checked["verification_failure_reason"])
            time.sleep(0.3)
        expect(product.has_due_polls(), "the daemon had no backlog")
        adding.finish()
        time.sleep(1)  # for the last delivery
        daemon.stop()
    return waits


@contextlib.contextmanager
def _receiver() -> Iterator[queue.Queue[float]]:
    """Yield the seconds from each event to its arrival."""
    delays: queue.Queue[float] = queue.Queue()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            delays.put(time.time() - datetime.fromisoformat(event["created_at"]).timestamp())
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(_RECEIVER, Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield delays
        server.shutdown()
