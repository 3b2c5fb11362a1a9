"""The commands, run as the real program."""

from domainproof import verify_signature
from domainproof.events.feed import count_unread, notify
from tests.support.webhooks import raise_events
from tests.support.website import Reply


async def test_add_test_and_cron(cli, ctx, org, receiver):
    added = cli.json("webhook", "add", "-", "--event", "domain.verified", stdin=f"{receiver.url}\n")
    receiver.reply = Reply("no\x1b[2J", 500)

    tested = cli.run("webhook", "test", added["id"])
    await raise_events(ctx, org.id)
    cron = cli.run("verify")

    assert tested.returncode == 1 and "HTTP 500" in tested.stdout and r"no\x1b[2J" in tested.stdout
    assert (cron.returncode, cron.stdout, cron.stderr) == (0, "", "")
    assert [request.headers["Service-Event-Type"] for request in receiver.requests] == [
        "ping",
        "domain.verified",
    ]
    for request in receiver.requests:
        assert verify_signature(added["secret"], request.headers["Service-Signature"], request.body)
    (listed,) = cli.json("webhook", "list")["webhooks"]
    assert listed["failing_since"] and listed["events"] == ["domain.verified"] and "secret" not in listed


async def test_notifications_are_shown_and_marked(cli, ctx, admin):
    await ctx.db.write(notify, ctx.clock.now(), admin.org_id, "connection.broken", "Connect it again.")
    assert "Connect it again." in cli.run("notifications", "--mark-read").stdout
    assert await count_unread(ctx, admin) == 0
