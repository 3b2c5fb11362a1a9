"""What every part is handed, and the table that it hands back."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmarks.dns_servers import zone_name
from benchmarks.processes import Cost
from benchmarks.product import Installation
from benchmarks.web_servers import Certificates


@dataclass
class Bench:
    home: Path
    scale: float
    repeats: int

    @property
    def zones(self) -> int:
        return self.scaled(20_000)

    @cached_property
    def certificates(self) -> Certificates:
        return Certificates(self.folder(), self.zones)

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 10)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.home))

    def installation(self, **settings: object) -> Installation:
        return Installation(self.folder(), **settings)

    def hosts(self, count: int) -> Iterator[str]:
        """Each zone's own name first, and then names below them."""
        for number in range(count):
            label, zone = divmod(number, self.zones)
            yield f"h{label:03}.{zone_name(zone)}" if label else zone_name(zone)

    def medians(self, *runs: Callable[[], Cost]) -> list[Cost]:
        """Take turns, so that a busy moment hits all alike, and keep the run of each with the median CPU."""
        rounds = [[run() for run in runs] for _ in range(self.repeats)]
        return [sorted(costs)[len(costs) // 2] for costs in zip(*rounds, strict=True)]


@dataclass
class Table:
    title: str
    headings: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append(cells)

    def __str__(self) -> str:
        rows = [self.headings, ["---"] * len(self.headings), *self.rows]
        return "\n".join([f"## {self.title}", "", *(f"| {' | '.join(row)} |" for row in rows), ""])


def each(cost: Cost, count: int) -> str:
    return f"{cost.cpu / count * 1e6:,.0f} µs"


def rate(cost: Cost, count: int) -> str:
    return f"{count / cost.wall:,.0f}/s"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x"


def mib(cost: Cost) -> str:
    return f"{cost.peak_mib:.0f} MiB"
