"""The world around a fleet: owners of domains, their DNS provider and a webhook receiver.

It remembers what was promised to them, and `audit` holds the installation to it.
"""

import asyncio
import itertools
import json
import threading
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress

import httpx
from sqlalchemy import select, text

from domainproof.proofs.proof import Proof
from domainproof.store.tables.connections import our_records
from domainproof.store.tables.domains import domains
from domainproof.store.tables.webhooks import deliveries, events
from tests.support.vendors.record_apis import FakeDigitalOcean
from tests.support.waiting import until
from tests.support.website import Reply

BY_HAND, HOSTED = "manual.test", "hosted.test"
_MOST_BY_HAND = 40  # each is checked every second or two
_STATUS_AFTER = {"domain.verified": "verified", "domain.verification_lost": "pending"}
_WITHOUT_DOUBT = ("domain.verified", "domain.deleted")

# The database itself notes each change of status, so that events are compared with something else.
_NOTE = "INSERT INTO changes (domain_id, status) VALUES (NEW.id, NEW.status)"
_TRIGGER = "CREATE TRIGGER noting AFTER UPDATE ON domains FOR EACH ROW WHEN (OLD.status <> NEW.status)"
_WATCHING = {
    "sqlite": [
        "CREATE TABLE changes (position INTEGER PRIMARY KEY, domain_id TEXT, status TEXT)",
        f"{_TRIGGER} BEGIN {_NOTE}; END",
    ],
    "postgresql": [
        "CREATE TABLE changes (position SERIAL, domain_id TEXT, status TEXT)",
        f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {_NOTE}; RETURN NEW; END $$",
        f"{_TRIGGER} EXECUTE FUNCTION note()",
    ],
}


def watch_changes(tx):
    for statement in _WATCHING[tx.dialect.name]:
        tx.exec_driver_sql(statement)


class Services:
    """A provider that would store a record twice, and a receiver, both at `web`.

    `around(request, answer)` may stand in for any call; `answer()` does the usual and gives the reply.
    """

    def __init__(self, dns, web):
        self.account = FakeDigitalOcean([HOSTED], self._serve)
        self.api_url, self.webhook_url = web.url("/v2"), web.url("/events")
        self.received, self.doubled, self.around = [], [], None
        self._dns, self._lock = dns, threading.Lock()
        dns.add_zone("digitalocean.com", servers=[dns.root])
        names = enumerate(self.account.NAMESERVERS)
        dns.add_zone(HOSTED, servers=[dns.add_server(name, f"127.0.0.2{n}") for n, name in names])
        dns.add_zone(BY_HAND)
        web.serve(web.address, self._route)

    def _route(self, request):
        def answer():
            if request.path == "/events":
                with suppress(ValueError):  # its sender was killed half-way
                    self.received.append(json.loads(request.body))
                return Reply()
            sent = httpx.Request(
                request.method,
                f"http://api{request.path}",
                headers=request.headers.items(),
                content=request.body,
            )
            with self._lock:
                reply = self.account.handle(sent)
            return Reply(reply.content, reply.status_code, {"Content-Type": "application/json"})

        return self.around(request, answer) if self.around else answer()

    def _serve(self, action, record):
        values = self.account.values(record.name)
        if len(values) > len(set(values)):
            self.doubled.append(record.name)
        with self._dns.lock:
            self._dns.remove(record.name)
            for value in values:
                self._dns.add(record.name, "TXT", f'"{value}"')


class Customers:
    def __init__(self, ctx, fleet, dns, services):
        self.ctx, self.fleet, self.dns, self.services = ctx, fleet, dns, services
        self.proofs = {}  # by domain id, of those that were accepted and not removed
        self.unproven = set()  # whose proof is not in place
        self.lapsed = set()  # whose proof was ever taken away
        self.removed = []
        self._acts = 0
        self._numbers = itertools.count()

    async def add(self, zone=BY_HAND, *, prove=True):
        host = f"host{next(self._numbers)}.{zone}"
        reply = await self.fleet.insist("POST", "/domains", {"target_type": "domain", "value": host})
        assert reply.status_code == 201, reply.text
        domain = reply.json()
        self.proofs[domain["id"]] = Proof(host, domain["proof"]["token"], "service")
        if zone == BY_HAND:
            self.unproven.add(domain["id"])
            if prove:
                self.prove(domain["id"])
        return domain["id"]

    async def remove(self, domain_id):
        reply = await self.fleet.insist("DELETE", f"/domains/{domain_id}")
        assert reply.status_code in (200, 404), reply.text
        del self.proofs[domain_id]
        self.removed.append(domain_id)

    def prove(self, domain_id):
        self.dns.publish(self.proofs[domain_id])
        self.unproven.discard(domain_id)

    def disprove(self, domain_id):
        self.unproven.add(domain_id)
        self.lapsed.add(domain_id)
        self.dns.withdraw(self.proofs[domain_id])

    @asynccontextmanager
    async def busy(self, chance):
        """Keep adding, proving, disproving, checking and removing while the block runs."""
        is_over = False

        async def go_on():
            while not is_over:
                await self._act(chance)
                self._acts += 1
                await asyncio.sleep(chance.uniform(0, 0.1))

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(go_on())
            yield
            is_over = True

    async def acted(self, count):
        """Wait until the busy customers have done that many more things."""
        wanted = self._acts + count
        await until(lambda: self._acts >= wanted)

    async def _act(self, chance):
        hosted = [id_ for id_, proof in self.proofs.items() if proof.host.endswith(HOSTED)]
        by_hand = [id_ for id_ in self.proofs if id_ not in hosted]
        roll = chance.random()
        if roll < 0.06:
            await self.add(HOSTED)
        elif roll < 0.11 and hosted:
            await self.remove(chance.choice(hosted))
        elif not by_hand or (roll < 0.35 and len(by_hand) < _MOST_BY_HAND):
            await self.add()
        elif roll < 0.75:
            reply = await self.fleet.insist(
                "POST", f"/domains/{chance.choice(by_hand)}/verify", {"method": "dns"}
            )
            assert reply.status_code == 200, reply.text
        else:
            fickle = chance.choice(by_hand[::2])
            (self.prove if fickle in self.unproven else self.disprove)(fickle)

    async def rows(self, query):
        return await self.ctx.db.read(lambda tx: tx.execute(query).all())

    async def domain(self, domain_id):
        return (await self.rows(select(domains).where(domains.c.id == domain_id)))[0]

    async def settled(self):
        """Wait until every domain has the status that it deserves, and no record or delivery is owed."""
        owed = ["nothing was looked at"]

        async def is_settled():
            owed[:] = await self._owed()
            return not owed

        with suppress(AssertionError):
            await until(is_settled)
        assert not owed, owed

    async def _owed(self):
        rows = await self.rows(select(domains))
        stored = {row.id: (row.token, row.status) for row in rows}
        unrestored = [row.host for row in rows if row.status == "verified" and row.missing_since]
        deserved = {
            id_: (proof.token, "pending" if id_ in self.unproven else "verified")
            for id_, proof in self.proofs.items()
        }
        held = {(record.name, record.value) for record in list(self.services.account.records)}
        hosted = {(p.txt_host, p.txt_value) for p in self.proofs.values() if p.host.endswith(HOSTED)}
        known = {tuple(row) for row in await self.rows(select(our_records.c.name, our_records.c.value))}
        waiting = await self.rows(select(deliveries.c.id).where(deliveries.c.status != "succeeded"))
        records = (held ^ hosted) | (held ^ known)
        return [*(stored.items() ^ deserved.items()), *unrestored, *records, *waiting]

    async def _outlast_stale_checks(self):
        """One that began before a proof came back could still raise an event after all has settled."""
        query = select(domains.c.id, domains.c.last_checked_at).where(
            domains.c.id.in_(self.lapsed - self.unproven)
        )
        before = set(await self.rows(query))

        async def is_each_checked_again():
            return before.isdisjoint(await self.rows(query))

        await until(is_each_checked_again)

    async def audit(self):
        """Let the fleet settle, stop it, and check every promise. Return how many events of each type."""
        await self._outlast_stale_checks()
        await self.settled()
        await asyncio.gather(*map(self.fleet.stop, list(self.fleet.daemons)))
        happened = await self.rows(select(events))
        changes, announced = defaultdict(Counter), defaultdict(Counter)
        for domain_id, status in await self.rows(text("SELECT domain_id, status FROM changes")):
            changes[domain_id][status] += 1
        for event in happened:
            if event.type in _STATUS_AFTER:
                announced[event.data["domain_id"]][_STATUS_AFTER[event.type]] += 1
        deleted = [event.data["domain_id"] for event in happened if event.type == "domain.deleted"]
        doubted = {event.data["domain_id"] for event in happened if event.type not in _WITHOUT_DOUBT}

        assert changes and announced == changes
        assert {event["id"] for event in self.services.received} == {event.id for event in happened}
        assert sorted(deleted) == sorted(self.removed)
        assert doubted <= self.lapsed
        assert self.services.doubled == []
        assert self.fleet.logged_errors() == []
        return Counter(event.type for event in happened)
