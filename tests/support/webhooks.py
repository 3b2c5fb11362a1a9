"""A webhook receiver on loopback, and events to send it."""

from domainproof.actors import Actor
from domainproof.events.recording import record_events
from domainproof.events.types import EventType, NewEvent
from domainproof.webhooks.background import delivery_lanes
from tests.support.installation import drain
from tests.support.website import Reply


class Receiver:
    """Answers with `reply`, which may be a function of the request. Under /silent it never answers."""

    def __init__(self, web):
        self.url = web.url("/in/path-secret")
        self.silent_url = web.url("/silent")
        self.reply = Reply("thanks")
        self.requests = []
        self.ignored = []
        self._closed = web.closed
        web.serve(web.address, self._answer)

    def _answer(self, request):
        if request.path.startswith("/silent"):
            self.ignored.append(request)
            self._closed.wait()
            return Reply()
        self.requests.append(request)
        return self.reply(request) if callable(self.reply) else self.reply


def person(org, role="admin"):
    return Actor(org.id, "usr_1", role, user_id="usr_1")


async def raise_events(ctx, org_id, count=1, event_type=EventType.DOMAIN_VERIFIED, data=None):
    happened = [NewEvent(org_id, event_type, data or {"number": number}) for number in range(count)]
    await ctx.db.write(record_events, ctx.clock.now(), happened)


async def deliver(ctx):
    """Send what is due, and return the number of attempts."""
    return sum([await drain(ctx, lane) for lane in delivery_lanes(ctx)])
