"""The DNS proof: a cheap miss, a careful hit."""

from contextlib import suppress
from time import monotonic

from domainproof.net import shortages
from domainproof.net.dns.authority import MAX_ADDRESSES
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.faults import Fault
from domainproof.net.dns.resolver import Resolver
from domainproof.net.dns.wire import Reply
from domainproof.net.errors import NetworkError
from domainproof.proofs.dns import reasons
from domainproof.proofs.dns.answers import Answer, Kind, Match, denial_status, read_authority
from domainproof.proofs.dns.dnssec import Validator
from domainproof.proofs.dns.misplaced import find_misplaced
from domainproof.proofs.dns.search import (
    Search,
    Trace,
    evidence_rows,
    rule_out_wildcard,
    sibling_of,
    time_limit,
)
from domainproof.proofs.dns.wildcards import hidden_wildcard
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import CheckResult, Code, Depth, Evidence, Method, ServerAnswer

_POLL_TRIES = 3
_COSTS_NO_TRY = (Fault.KNOWN_SILENT, Fault.NO_ROUTE)
_SHORTAGE = (
    "We ran out of open files or memory while asking the name servers. The fault is on our side; the "
    "operator should raise the limit on open files."
)


async def check_txt(
    resolver: Resolver, proof: Proof, depth: Depth, known: Delegation | None = None
) -> CheckResult:
    """Look for the TXT record. Never raises.

    `known` is used only for a poll's miss. A hit always rests on name servers found afresh.
    """
    if known and depth is Depth.POLL and (miss := await _poll(resolver, proof, known)):
        return miss
    search, delegation, began = Search(resolver, proof), None, monotonic()
    try:
        async with time_limit(resolver, proof):
            delegation = await resolver.delegation(proof.host)
            is_news = depth is Depth.POLL and (known is None or known.servers != delegation.servers)
            if is_news and (miss := await _poll(resolver, proof, delegation)):
                return miss
            await search.follow(proof.txt_host, delegation)
            result = await _conclude(resolver, proof, delegation, search.trace)
    except NetworkError as error:
        result = _failure(Code(error.kind), str(error), delegation, *search.trace.rows)
    if shortages.happened_since(began):  # a server that we could not ask must not pass for a silent one
        return _failure(Code.NAMESERVERS_UNREACHABLE, _SHORTAGE, delegation, *result.evidence.answers)
    if delegation and depth is Depth.DIAGNOSE and result.code in (Code.TXT_MISSING, Code.TXT_MISMATCH):
        with suppress(NetworkError):
            async with time_limit(resolver, proof):
                return await _diagnose(resolver, search, proof, delegation, result)
    return result


async def _poll(resolver: Resolver, proof: Proof, delegation: Delegation) -> CheckResult | None:
    """Stop at one authoritative "no", or when every server is silent. None if the full path must decide."""
    if not resolver.settings.authoritative:
        return None
    name, zone, poll = proof.txt_host, delegation.zone, resolver.authority.poll
    faults: dict[str, Answer] = {}
    while asked := poll(delegation, name, faults):
        source, outcome = asked[0], await asked[1]
        if isinstance(outcome, Reply) and outcome.is_denial:  # nearly every poll ends here
            row = ServerAnswer(source.server, source.address, name, denial_status(outcome))
            return _failure(Code.TXT_MISSING, reasons.missing(proof, zone), delegation, row)
        answer = read_authority(source, name, zone, outcome, proof)
        if answer.kind is Kind.ALIAS and (asked := poll(delegation, sibling := sibling_of(name), faults)):
            answer = rule_out_wildcard(answer, read_authority(asked[0], sibling, zone, await asked[1], proof))
        if answer.kind in (Kind.TEXT, Kind.WILDCARD_ALIAS) and not answer.has_proof:
            return _failure(*_judge_miss(proof, zone, answer), delegation, answer.row())
        if answer.kind is not Kind.FAULT:
            return None
        faults[answer.source.address] = answer
        tries = sum(failed.fault not in _COSTS_NO_TRY for failed in faults.values())
        if tries == _POLL_TRIES or len(faults) == MAX_ADDRESSES:
            return None
    return await _report_silence(resolver, delegation, list(faults.values()))


async def _report_silence(
    resolver: Resolver, delegation: Delegation, failed: list[Answer]
) -> CheckResult | None:
    """None if a server is lame rather than silent, or the zone has moved: the full path can tell more."""
    faults = {answer.fault for answer in failed}
    if not faults or not faults <= {Fault.TIMED_OUT, Fault.KNOWN_SILENT, Fault.NO_ROUTE}:
        return None
    # When a provider goes down, only the polls that waited for it look for a move. That bounds the lookups.
    if faults != {Fault.KNOWN_SILENT} and await resolver.has_moved(delegation):
        return None
    reason = reasons.unreachable(delegation.zone, failed)
    return _failure(Code.NAMESERVERS_UNREACHABLE, reason, delegation, *evidence_rows(failed))


async def _conclude(resolver: Resolver, proof: Proof, delegation: Delegation, trace: Trace) -> CheckResult:
    if verdict := judge(proof, delegation.zone, trace):
        return _failure(*verdict, delegation, *trace.rows)
    validated = await Validator(resolver).validate([*trace.steps, *trace.ends])
    evidence = Evidence(tuple(trace.rows), dnssec_validated=validated)
    return CheckResult(Method.DNS, evidence=evidence, delegation=delegation)


def judge(proof: Proof, zone: str, trace: Trace) -> tuple[Code, str] | None:
    """None only if every branch of the trace ends at the proof."""
    ahead = [answer for answer in trace.ends if answer.has_proof]
    behind = [answer for answer in trace.ends if not answer.has_proof]
    for code, reason in trace.failures:
        if code not in (Code.TXT_MISSING, Code.CNAME_LOOP):  # a branch could not be followed to its end
            return code, reason
    if ahead and (behind or trace.failures):
        return Code.TXT_PROPAGATING, reasons.propagating(proof, *_ahead_and_lagging(trace, ahead))
    if trace.failures:
        return trace.failures[0]
    if behind:
        return _judge_miss(proof, zone, min(behind, key=lambda answer: answer.match.value))
    return None if ahead else (Code.TXT_MISSING, reasons.missing(proof, zone))


def _ahead_and_lagging(trace: Trace, ahead: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    """Where servers of one zone disagree: those that lead to the proof, and those that do not."""
    leading = list(ahead)
    for step in reversed(trace.steps):
        if step.kind is Kind.ALIAS:
            leads = any(answer.name == step.target for answer in leading)
        else:
            leads = any((answer.name, answer.zone) == (step.name, step.target) for answer in leading)
        if leads:
            leading.append(step)
    forks = {(answer.name, answer.zone) for answer in leading}
    rivals = [*trace.steps, *trace.ends]
    lagging = [answer for answer in rivals if (answer.name, answer.zone) in forks and answer not in leading]
    split = {(answer.name, answer.zone) for answer in lagging}
    return [answer for answer in leading if (answer.name, answer.zone) in split], lagging


def _judge_miss(proof: Proof, zone: str, answer: Answer) -> tuple[Code, str]:
    if answer.match is Match.UNRELATED:
        return Code.TXT_MISSING, reasons.nothing_of_ours(proof, zone, answer)
    return Code.TXT_MISMATCH, reasons.mismatch(proof, answer)


async def _diagnose(
    resolver: Resolver, search: Search, proof: Proof, delegation: Delegation, miss: CheckResult
) -> CheckResult:
    # Our token at the right name is nearer than anything elsewhere.
    if any(answer.match is Match.OUR_TOKEN for answer in search.trace.ends):
        return miss
    if found := await find_misplaced(resolver, search, proof, delegation):
        answer, mistake = found
        reason = reasons.misplaced(proof, delegation.zone, answer.name, mistake)
        miss = _failure(Code.TXT_MISPLACED, reason, delegation, *miss.evidence.answers, answer.row())
    with suppress(NetworkError):
        if wildcard := await hidden_wildcard(resolver, proof, search.responsive(delegation)):
            miss.reason = f"{miss.reason} {reasons.wildcard_warning(proof, wildcard)}"
    return miss


def _failure(code: Code, reason: str, delegation: Delegation | None, *rows: ServerAnswer) -> CheckResult:
    return CheckResult(Method.DNS, code, reason, None, Evidence(rows), delegation)
