"""Adds the hosts in a text that someone typed or pasted."""

import asyncio
import io
import itertools
import re

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.importing.host_list import HostRow, read_host_list
from domainproof.domains.registry import BATCH, Registration, check_room
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host
from domainproof.text import counted
from domainproof.workflows.add_domains import add_domains

MOST_HOSTS = 10_000
_ONE_ENTRY = re.compile(r"""[^\s,;|"']+""")


class BadLinesError(InvalidInputError):
    def __init__(self, rows: list[HostRow], good_count: int) -> None:
        super().__init__(f"Nothing was added, because of {counted(len(rows), 'bad host')}.")
        self.rows = rows
        self.good_count = good_count


@needs(Right.WRITE_DOMAINS)
async def add_pasted(ctx: Context, actor: Actor, text: str, *, skip_invalid: bool) -> list[Registration]:
    """Return each host once. Raises BadLinesError, having added nothing, unless told to skip those lines."""
    rows = await asyncio.to_thread(_read, text, ctx.settings.brand)
    hosts = list(dict.fromkeys(row.host for row in rows if row.host))
    if (bad := [row for row in rows if not row.host]) and not (skip_invalid and hosts):
        raise BadLinesError(bad, len(hosts))
    batches = [hosts[start : start + BATCH] for start in range(0, len(hosts), BATCH)]
    await check_room(ctx, actor, batches, len(hosts))
    return [registration for batch in batches for registration in await add_domains(ctx, actor, batch)]


def _read(text: str, brand: str) -> list[HostRow]:
    if not text.strip():
        raise InvalidInputError("Enter a host, such as shop.example.com.")
    if _ONE_ENTRY.fullmatch(text.strip()):  # judged as a host, where a list would take it for a heading
        return [HostRow(1, normalize_host(text, brand), None)]
    rows = list(itertools.islice(read_host_list(io.BytesIO(text.encode()), brand=brand), MOST_HOSTS + 1))
    if len(rows) > MOST_HOSTS:
        raise InvalidInputError(
            f"Paste up to {MOST_HOSTS:,} hosts at a time. For more, use `domainproof add --file`."
        )
    return rows
