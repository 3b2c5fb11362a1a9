"""Outgoing mail: stored with the change that causes it, then sent at least once."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import structlog
from sqlalchemy import Connection, delete, insert, update

from domainproof.accounts.fields import read_email
from domainproof.context import Context
from domainproof.ids import new_id
from domainproof.queue.lanes import Lane
from domainproof.queue.leases import Queue
from domainproof.settings import Settings
from domainproof.store.batches import AnyRow
from domainproof.store.tables.accounts import invites, outbox
from domainproof.text import printable

log = structlog.get_logger()

RETRY_GAPS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 180, 360, 720, 1440, 1440))
_LONGEST_SUBJECT = 200
_SLOTS = 4  # mail servers limit the connections of one client
_QUEUE = Queue(outbox.c.due_at, outbox.c.org_id)
_SECRET = re.compile(r"[0-9a-f]{16,}", re.IGNORECASE)  # a spam filter may quote the link that it disliked

MailStatus = Literal["queued", "postponed", "sent", "failed"]


class Failure(NamedTuple):
    cause: str
    is_permanent: bool = False


def queue_mail(
    tx: Connection, ctx: Context, org_id: str, recipients: Iterable[str], subject: str, body: str
) -> list[str]:
    """Store one plain-text message for each recipient, and return their ids.

    Does nothing without a mail server. The subject and body may hold any text.
    """
    if not ctx.settings.mail.host:
        return []
    mail_ids = {read_email(recipient): new_id("mail") for recipient in recipients}
    now, subject = ctx.clock.now(), printable(" ".join(subject.split()), _LONGEST_SUBJECT)
    body = body.replace("\0", "").encode(errors="replace").decode()
    for address, mail_id in mail_ids.items():
        sealed = ctx.vault.seal(outbox.c.body, mail_id, body)
        message = {"recipient": address, "subject": subject, "body": sealed}
        tx.execute(insert(outbox).values(id=mail_id, org_id=org_id, created_at=now, due_at=now, **message))
    return list(mail_ids.values())


async def send_mail(
    settings: Settings, mail_id: str, written_at: datetime, recipient: str, subject: str, body: str
) -> Failure | None:
    from domainproof.accounts.mail import smtp

    if not settings.mail.host:
        return Failure("mail.host is not set")
    try:
        await smtp.send(settings, smtp.Letter(mail_id, written_at, recipient, subject, body))
    except smtp.NotSentError as error:
        return Failure(_SECRET.sub("...", error.message), error.is_permanent)
    return None


def mail_lane(ctx: Context) -> Lane[Failure | None]:
    async def send(row: AnyRow) -> Failure | None:
        body = ctx.vault.unseal(outbox.c.body, row.id, row.body)
        return await send_mail(ctx.settings, row.id, row.created_at, row.recipient, row.subject, body)

    return Lane("mail", _QUEUE, _SLOTS, _SLOTS - 1, send, _record)


def _record(
    tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Failure | None]]
) -> Callable[[], None]:
    reports: list[tuple[str, AnyRow, Failure | None]] = []
    for row, failure in finished:
        this_mail = outbox.c.id == row.id
        if failure and not failure.is_permanent and row.failures < len(RETRY_GAPS):
            due_at = now + RETRY_GAPS[row.failures]
            tx.execute(update(outbox).where(this_mail).values(failures=row.failures + 1, due_at=due_at))
            _note_on_invitation(tx, row, "postponed", failure)
            reports.append(("mail postponed", row, failure))
        else:
            tx.execute(delete(outbox).where(this_mail))
            _note_on_invitation(tx, row, "failed" if failure else "sent", failure)
            reports.append(("mail dropped" if failure else "mail sent", row, failure))

    def announce() -> None:
        for event, row, failure in reports:
            if failure:
                log.warning(event, id=row.id, recipient=row.recipient, cause=failure.cause)
            else:
                log.info(event, id=row.id, recipient=row.recipient)

    return announce


def _note_on_invitation(tx: Connection, mail: AnyRow, status: MailStatus, failure: Failure | None) -> None:
    # Any other cause is about the operator's mail settings, which are not for every organization to see.
    refusal = failure.cause if failure and failure.is_permanent else None
    carried = (invites.c.org_id == mail.org_id, invites.c.mail_id == mail.id)
    tx.execute(update(invites).where(*carried).values(mail_status=status, mail_refusal=refusal))
