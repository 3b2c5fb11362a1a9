"""What many large uploads at once cost the daemon."""

import asyncio
import statistics
import time

import httpx

from benchmarks.bench import Bench, Table, mib
from benchmarks.processes import expect

_UPLOADS, _SLICE = 90, 2**16
_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="notes.txt"\r\n\r\n'
_FORM = _PART + b"x" * 10 * 2**20 + b"\r\n--b--\r\n"


def measure(bench: Bench) -> Table:
    title = f"{_UPLOADS} uploads of 10 MiB at once"
    table = Table(title, ["Organizations", "Stored", "Refused", "Median time to refuse", "Daemon's memory"])
    for count in (1, 10):
        table.add(str(count), *_upload_at_once(bench, count))
    return table


def _upload_at_once(bench: Bench, organizations: int) -> list[str]:
    product = bench.installation()
    with product.api_client("--all-orgs") as api, product.daemon() as daemon:
        names = [f"org{number}" for number in range(organizations)]
        for name in names:
            api.post("/orgs", json={"name": name}).raise_for_status()
        heads = [_request_head(api, names[number % organizations]) for number in range(_UPLOADS)]
        replies = asyncio.run(_send_all(heads))
        cost = daemon.stop()
    stored = sum(status == 201 for status, _ in replies)
    refusals = [seconds for status, seconds in replies if status == 429]
    expect(stored and stored + len(refusals) == _UPLOADS, f"got {[status for status, _ in replies]}")
    expect(product.sql("SELECT count(*) FROM attachments")[0][0] == stored, "an accepted upload is missing")
    return [str(stored), str(len(refusals)), f"{statistics.median(refusals or [0]):.2f} s", mib(cost)]


def _request_head(api: httpx.Client, organization: str) -> bytes:
    """For a scope of its own, so that no limit on a scope's files refuses it."""
    scope = api.post("/scopes", json={}, headers={"Domainproof-Org": organization}).raise_for_status().json()
    return (
        f"POST /scopes/{scope['id']}/documents HTTP/1.1\r\nHost: bench\r\nDomainproof-Org: {organization}\r\n"
        f"Authorization: {api.headers['Authorization']}\r\nContent-Length: {len(_FORM)}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
    ).encode()


async def _send_all(heads: list[bytes]) -> list[tuple[int, float]]:
    return await asyncio.gather(*map(_send, heads))


async def _send(head: bytes) -> tuple[int, float]:
    """The status, and the seconds until it came. httpx would not look before it had sent everything."""
    reader, writer = await asyncio.open_connection("127.0.0.1", 8300)

    async def send_form() -> None:
        for start in range(0, len(_FORM), _SLICE):
            writer.write(_FORM[start : start + _SLICE])
            await writer.drain()
            await asyncio.sleep(0)

    began = time.monotonic()
    writer.write(head)
    sending = asyncio.create_task(send_form())
    status_line = await reader.readline()
    sending.cancel()
    writer.transport.abort()
    return int(status_line.split()[1]), time.monotonic() - began
