"""When a scope's runs start by themselves."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from sqlalchemy import Connection

from domainproof.accounts.organizations import require_paid
from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.errors import ConflictError, InvalidInputError
from domainproof.revisions import require_revision
from domainproof.scopes.model import Schedule, Scope
from domainproof.scopes.registry import change_scope, save_scope
from domainproof.scopes.windows import zone_name
from domainproof.text import quoted

_CODE = "invalid_scope_schedule"
_MAX_CRON_LENGTH = 300
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


@needs(Right.WRITE_SCOPES)
async def set_schedule(
    ctx: Context,
    actor: Actor,
    scope_id: str,
    *,
    enabled: bool | None = None,
    cron: str | None = None,
    timezone: str | None = None,
    only_verified: bool | None = None,
    seen: str | None = None,
) -> Scope:
    """None leaves a value as it is. The plan and the runner matter only when `enabled` is true."""

    def change(tx: Connection, scope: Scope) -> Scope:
        if enabled:
            require_paid(tx, scope.org_id, "A schedule")
        before = scope.schedule
        require_revision(seen, before.revision)
        schedule = Schedule(
            before.cron if cron is None else _spelled_out(cron),
            before.timezone if timezone is None else zone_name(timezone, code=_CODE),
            only_verified=before.only_verified if only_verified is None else only_verified,
        )
        is_on = before.next_run_at is not None if enabled is None else enabled
        lacks_runner = enabled and not ctx.settings.runs.command
        if (is_on and not lacks_runner) or cron is not None:
            due = next_start(schedule, ctx.clock.now())
            if due is None:
                raise InvalidInputError(
                    "A schedule needs a cron expression that names a real date.", code=_CODE
                )
            # Saving it unchanged must not drop a start that is due this moment.
            is_same = (schedule.cron, schedule.timezone) == (before.cron, before.timezone)
            due = before.next_run_at or due if is_same else due
            schedule = schedule._replace(next_run_at=due if is_on else None)
        if lacks_runner:
            raise ConflictError(
                "No runner is configured, so a schedule would start nothing. "
                "The operator must set runs.command in the settings first.",
                code="runner_not_configured",
            )
        return save_scope(tx, scope, schedule=schedule)

    return await change_scope(ctx, actor, scope_id, change)


def next_start(schedule: Schedule, after: datetime) -> datetime | None:
    """The first start later than `after`, if there is one. Raises InvalidInputError."""
    if schedule.cron is None:
        return None
    try:
        starts = CronSim(schedule.cron, after.astimezone(ZoneInfo(schedule.timezone)))
    except (CronSimError, ValueError) as error:
        raise _not_cron(schedule.cron, str(error).lower()) from None
    # In an hour that the clocks repeat, the first answer can lie in the past.
    return next((start for start in (local.astimezone(UTC) for local in starts) if start > after), None)


def _spelled_out(typed: str) -> str:
    fields = _NICKNAMES.get(typed.strip().lower(), typed).split()
    cron = " ".join(fields)
    if len(fields) != 5 or len(cron) > _MAX_CRON_LENGTH or not (cron.isascii() and cron.isprintable()):
        raise _not_cron(typed, 'give minute, hour, day, month and weekday, as in "0 3 * * 1"')
    return cron


def _not_cron(typed: str, cause: str) -> InvalidInputError:
    return InvalidInputError(f"{quoted(typed)} is not a cron expression: {cause}.", code=_CODE)
