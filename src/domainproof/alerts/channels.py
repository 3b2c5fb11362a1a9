"""The operator's own channels, `alerts.email` and `alerts.urls`. Messages are stored and retried."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import SecretStr
from sqlalchemy import Connection, delete, insert, select, update

from domainproof.accounts.mail.outbox import RETRY_GAPS, Failure, send_mail
from domainproof.alerts.digest import Digest
from domainproof.context import Context
from domainproof.errors import SettingsError
from domainproof.events.feed import notify
from domainproof.ids import new_id
from domainproof.queue.lanes import Lane
from domainproof.queue.leases import Queue
from domainproof.settings import Settings
from domainproof.store.batches import AnyRow
from domainproof.store.tables.alerts import alert_channels, alert_messages

if TYPE_CHECKING:
    from apprise import Apprise

_SLOTS = 4
_DEADLINE_SECONDS = 30
_QUEUE = Queue(alert_messages.c.due_at, alert_messages.c.channel_id)


def channels(settings: Settings) -> dict[str, str | SecretStr]:
    """Each under a name that is safe to show. A URL goes by its place, so a mended one gets what waits."""
    urls = {f"entry {place} of alerts.urls": url for place, url in enumerate(settings.alerts.urls, 1)}
    return {**{address: address for address in settings.alerts.email}, **urls}


def queue_for_operator(tx: Connection, settings: Settings, now: datetime, digest: Digest) -> None:
    known = set(tx.scalars(select(alert_channels.c.id)))
    for name, target in channels(settings).items():
        if name not in known:
            tx.execute(insert(alert_channels).values(id=name))
        body = digest.in_full() if isinstance(target, str) else digest.in_short()
        message = {"id": new_id("msg"), "channel_id": name, "subject": digest.subject, "body": body}
        tx.execute(insert(alert_messages).values(**message, created_at=now, due_at=now))


def alert_lane(ctx: Context) -> Lane[Failure | None]:
    async def send(row: AnyRow) -> Failure | None:
        target = channels(ctx.settings).get(row.channel_id)
        if target is None:
            return Failure("it is not in the settings")  # those of another process may have it
        if isinstance(target, str):
            return await send_mail(ctx.settings, row.id, row.created_at, target, row.subject, row.body)
        return await asyncio.to_thread(_post, target, row.subject, row.body)

    return Lane("alerts", _QUEUE, _SLOTS, 1, send, _record)


def open_url(url: SecretStr) -> "Apprise":
    """Sends nothing. Raises SettingsError, which never quotes the URL."""
    try:
        from apprise import Apprise
    except ImportError:
        raise SettingsError("Apprise is not installed; install domainproof[alerts]") from None
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)  # it logs URLs and replies
    service = Apprise()
    if not service.add(url.get_secret_value()):
        raise SettingsError("it is not a URL that Apprise knows")
    return service


def _post(url: SecretStr, title: str, body: str) -> Failure | None:
    try:
        sent = open_url(url).notify(body, title, body_format="text", timeout=_DEADLINE_SECONDS)
    except SettingsError as error:
        return Failure(error.message)
    return None if sent else Failure("the service refused it or could not be reached")


def _record(tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Failure | None]]) -> None:
    for row, failure in finished:
        this_message = alert_messages.c.id == row.id
        is_retried = failure and not failure.is_permanent and row.failures < len(RETRY_GAPS)
        if is_retried:
            retry = {"failures": row.failures + 1, "due_at": now + RETRY_GAPS[row.failures]}
            tx.execute(update(alert_messages).where(this_message).values(retry))
        else:
            tx.execute(delete(alert_messages).where(this_message))
        if failure and not (is_retried and row.failures):
            fate = "It will be tried again." if is_retried else "We have given up."
            message = f"An alert did not reach {row.channel_id}: {failure.cause}. {fate}"
            notify(tx, now, None, "alert.not_sent", message)
