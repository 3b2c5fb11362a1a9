"""Results of checks, stored as real ones are, for tests of what follows from them."""

from domainproof.domains.checks.lifecycle import Check, advance
from domainproof.domains.checks.recording import record_steps
from domainproof.domains.registry import lock_domain
from domainproof.proofs.results import CheckResult, Code, Depth, Method

FOUND, ABSENT, UNKNOWN = (None, False), (Code.TXT_MISSING, False), (Code.NAMESERVERS_UNREACHABLE, False)
OUR_FAULT = (Code.NAMESERVERS_UNREACHABLE, True)


async def record_check(ctx, domains, outcome):
    """Return the domains as they then stand."""
    (code, is_our_fault), now = outcome, ctx.clock.now()
    result = CheckResult(Method.DNS, code, code and "As the test says.")
    check = Check(result, now, [Method.DNS], Depth.FULL, is_our_fault=is_our_fault)

    def record(tx):
        steps = [advance(lock_domain(tx, domain.id), check, ctx.settings, now) for domain in domains]
        record_steps(tx, now, steps)
        return [step.domain for step in steps]

    return await ctx.db.write(record)
