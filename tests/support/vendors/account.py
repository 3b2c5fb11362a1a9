"""What the fakes of hosted DNS vendors share: an account's state, and the way to mount it in respx."""

import itertools
import json
from dataclasses import dataclass

import httpx

TOKEN = "live-token-5f0c1e"
PAGE_SIZE = 20  # no fake gives more, whatever it is asked for


@dataclass
class HeldZone:
    id: str
    name: str
    nameservers: list[str]
    private: bool = False


@dataclass
class HeldRecord:
    id: str
    zone: HeldZone
    name: str
    content: str
    kind: str = "TXT"
    ttl: int = 300

    @property
    def value(self):
        return self.content.strip('"')

    @property
    def relative_name(self):
        return self.name.removesuffix(self.zone.name).removesuffix(".")


class FakeAccount:
    """Mount it with `FakeX(zones).mount(respx_router)`.

    `tokens` are the bearer tokens that work. The next `throttled_writes` writes get 429.
    `on_change("add" or "delete", record)` sees each change, to copy it to a name server.
    """

    provider: str
    url: str
    NAMESERVERS: tuple[str, ...]
    quotes = False  # whether the vendor stores TXT content in quotes

    apex = ""  # its relative name for the zone itself

    def __init__(self, zones=(), on_change=lambda action, record: None):
        self.tokens = {TOKEN}
        self.credentials = {"token": TOKEN}
        self.throttled_writes = 0
        self.on_change = on_change
        self.zones, self.records = [], []
        self._ids = map(str, itertools.count(1001))
        for zone in zones:
            self.add_zone(zone)

    def mount(self, router):
        router.route(host=httpx.URL(self.url).host).mock(side_effect=self.handle)
        return self

    def nameservers(self, zone):
        return list(self.NAMESERVERS)

    def add_zone(self, name, nameservers=None, private=False):
        self.zones.append(HeldZone(next(self._ids), name, list(nameservers or self.NAMESERVERS), private))
        return self.zones[-1]

    def add(self, zone, name, value, kind="TXT", ttl=300):
        """Add a record as the zone's owner would."""
        self.store(
            self.zone(name=zone), name, f'"{value}"' if self.quotes and kind == "TXT" else value, kind, ttl
        )

    def values(self, name):
        return sorted(record.value for record in self.records if (record.name, record.kind) == (name, "TXT"))

    def ttls(self, name):
        return {record.ttl for record in self.records if record.name == name}

    def handle(self, request):
        if self.token_of(request) not in self.tokens:
            return self.unauthenticated()
        if request.method != "GET" and self.throttled_writes:
            self.throttled_writes -= 1
            return self.error(429, "Slow down", headers={"Retry-After": "1"})
        path = request.url.path.removeprefix(httpx.URL(self.url).path.rstrip("/")).strip("/").split("/")
        try:
            return self.answer(request, path, request.url.params, json.loads(request.content or "null"))
        except NotFoundError:
            return self.error(404, "Not found")

    def token_of(self, request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def answer(self, request, path, query, body):
        raise NotImplementedError

    def error_body(self, status, message):
        raise NotImplementedError

    def error(self, status, message, headers=None):
        return httpx.Response(status, json=self.error_body(status, message), headers=headers)

    def unauthenticated(self):
        return self.error(401, "Unable to authenticate you")

    def zone(self, **wanted):
        return _one(self.zones, wanted)

    def full_name(self, zone, relative):
        return zone if relative == self.apex else f"{relative}.{zone}"

    def held(self, zone, name=None, kind=None):
        return [
            r for r in self.records if r.zone is zone and name in (None, r.name) and kind in (None, r.kind)
        ]

    def store(self, zone, name, content, kind="TXT", ttl=300):
        self.records.append(HeldRecord(next(self._ids), zone, name, content, kind, ttl))
        self.on_change("add", self.records[-1])
        return self.records[-1]

    def delete(self, zone, record_id):
        record = _one(self.held(zone), {"id": record_id})
        self.records.remove(record)
        self.on_change("delete", record)


class NotFoundError(Exception):
    pass


def _one(items, wanted):
    for item in items:
        if wanted.items() <= vars(item).items():
            return item
    raise NotFoundError


def ok(body, status=200, headers=None):
    return httpx.Response(status, json=body, headers=headers)


def page_of(items, number):
    """The items on a page, its number, and the count of pages."""
    number = int(number or 1)
    return items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, max(1, -(-len(items) // PAGE_SIZE))
