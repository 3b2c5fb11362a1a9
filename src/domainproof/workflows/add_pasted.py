"""Adds the hosts in a text that someone typed or pasted, or in a file they uploaded."""

import asyncio
import io
import re

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.importing.entries import HostRow, Omissions
from domainproof.domains.importing.host_list import read_host_list
from domainproof.domains.registry import BATCH, Registration, check_room
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_domain, normalize_host
from domainproof.text import counted
from domainproof.workflows.add_domains import add_domains

MOST_HOSTS = 10_000
LARGEST_LIST = 10 * 1024 * 1024
_ONE_ENTRY = re.compile(r"""[^\s,;|"']+""")


class BadLinesError(InvalidInputError):
    def __init__(self, rows: list[HostRow], good_count: int) -> None:
        super().__init__(f"Nothing was added, because of {counted(len(rows), 'bad host')}.")
        self.rows = rows
        self.good_count = good_count


@needs(Right.WRITE_DOMAINS)
async def add_pasted(
    ctx: Context, actor: Actor, given: str | bytes, *, column: str | None = None, skip_invalid: bool
) -> tuple[list[Registration], Omissions]:
    """Return each host once. Raises BadLinesError, having added nothing, unless told to skip those lines."""
    hosts, omissions = await read_pasted(
        given, column, ctx.settings.brand, skip_invalid=skip_invalid, wildcards=True
    )
    batches = [hosts[start : start + BATCH] for start in range(0, len(hosts), BATCH)]
    await check_room(ctx, actor, batches, len(hosts))
    added = [registration for batch in batches for registration in await add_domains(ctx, actor, batch)]
    return added, omissions


async def read_pasted(
    given: str | bytes, column: str | None, brand: str, *, skip_invalid: bool, wildcards: bool = False
) -> tuple[list[str], Omissions]:
    rows, omissions = await asyncio.to_thread(_read, given, column, brand, wildcards)
    hosts = list(dict.fromkeys(row.host for row in rows if row.host))
    if (bad := [row for row in rows if not row.host]) and not (skip_invalid and hosts):
        raise BadLinesError(bad, len(hosts))
    omissions.skipped = bad
    return hosts, omissions


def _read(
    given: str | bytes, column: str | None, brand: str, wildcards: bool
) -> tuple[list[HostRow], Omissions]:
    rows: list[HostRow] = []
    omissions = Omissions()
    if isinstance(given, str):
        if not given.strip():
            raise InvalidInputError("Enter a host, such as shop.example.com, or choose a file.")
        if _ONE_ENTRY.fullmatch(given.strip()):  # judged as a host, where a list would take it for a heading
            normalize = normalize_domain if wildcards else normalize_host
            return [HostRow(1, normalize(given, brand), None)], omissions
        given = given.encode()
    for row in read_host_list(io.BytesIO(given), column=column, brand=brand, wildcards=wildcards):
        if isinstance(row, HostRow):
            rows.append(row)
        else:
            omissions.add(row)
        if len(rows) > MOST_HOSTS:
            raise InvalidInputError(
                f"Add up to {MOST_HOSTS:,} hosts at a time. For more, use `domainproof add --file`."
            )
    return rows, omissions
