"""The DNS proof: a cheap miss, a careful hit."""

from contextlib import suppress
from time import monotonic

from domainproof.net import shortages
from domainproof.net.dns.authority import MAX_ADDRESSES
from domainproof.net.dns.client import KNOWN_SILENT, NO_ROUTE, TIMED_OUT
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.recursion import overlong_name
from domainproof.net.dns.resolver import Resolver
from domainproof.net.dns.wire import OVERLONG
from domainproof.net.errors import NetworkError
from domainproof.proofs.dns import reasons
from domainproof.proofs.dns.answers import Answer, Kind, Likeness, denial_status, read_authority
from domainproof.proofs.dns.dnssec import Validator
from domainproof.proofs.dns.misplaced import find_misplaced
from domainproof.proofs.dns.search import Findings, Search, evidence_rows, sibling_of, time_limit, weigh_alias
from domainproof.proofs.dns.wildcards import hidden_wildcard
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import CheckResult, Code, Depth, Evidence, Method, ServerAnswer

_POLL_TRIES = 3
_COSTS_NO_TRY = (KNOWN_SILENT, NO_ROUTE)
_SHORTAGE = (
    "We ran out of open files or memory while asking the name servers. The fault is on our side; the "
    "operator should raise the limit on open files."
)


async def check_txt(
    resolver: Resolver, proof: Proof, depth: Depth, known: Delegation | None = None
) -> CheckResult:
    """Look for the TXT record. Never raises.

    `known` serves only a poll's miss. A hit always rests on name
    servers found afresh.
    """
    miss = await _poll(resolver, proof, known) if known and depth is Depth.POLL else None
    if known and miss and not (_suggests_a_move(miss) and await resolver.has_moved(known)):
        return miss
    search, delegation, began = Search(resolver, proof), None, monotonic()
    try:
        async with time_limit(resolver, proof):
            delegation = await resolver.delegation(proof.host)
            is_news = depth is Depth.POLL and (known is None or known.servers != delegation.servers)
            if is_news and (miss := await _poll(resolver, proof, delegation)):
                return miss
            await search.follow(proof.txt_host, delegation)
            result = await _conclude(resolver, proof, delegation, search.findings)
    except NetworkError as error:
        result = _failure(Code(error.kind), str(error), delegation, *search.findings.rows)
    rows = result.evidence.answers
    if shortages.happened_since(began):  # a server that we could not ask must not pass for a silent one
        return _failure(Code.NAMESERVERS_UNREACHABLE, _SHORTAGE, delegation, *rows)
    if result.code is Code.NAMESERVERS_UNREACHABLE and not any(row.has_proof for row in rows):
        for row in rows:
            if row.status == OVERLONG:
                return _failure(Code.CNAME_LOOP, str(overlong_name(row.name)), delegation, *rows)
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
        target, outcome = asked[0], await asked[1]
        if not isinstance(outcome, str) and outcome.is_denial:  # nearly every poll ends here
            row = ServerAnswer(target.server, target.address, name, denial_status(outcome))
            return _failure(Code.TXT_MISSING, reasons.missing(proof, zone), delegation, row)
        answer = read_authority(target, name, zone, outcome, proof)
        if answer.kind is Kind.ALIAS and (asked := poll(delegation, sibling := sibling_of(name), faults)):
            answer = weigh_alias(answer, read_authority(asked[0], sibling, zone, await asked[1], proof))
        if answer.kind in (Kind.TEXT, Kind.WILDCARD_ALIAS) and not answer.has_proof:
            return _failure(*_judge_miss(proof, zone, answer), delegation, answer.row())
        if answer.kind is not Kind.FAULT:
            return None
        faults[answer.target.address] = answer
        tries = sum(fault.status not in _COSTS_NO_TRY for fault in faults.values())
        if tries == _POLL_TRIES or len(faults) == MAX_ADDRESSES:
            return None
    return _silence(delegation, list(faults.values()))


def _silence(delegation: Delegation, faults: list[Answer]) -> CheckResult | None:
    """None unless these faults are all of silence: a lame server has more to tell on the full path."""
    if not faults or any(fault.status not in (TIMED_OUT, KNOWN_SILENT, NO_ROUTE) for fault in faults):
        return None
    reason = reasons.unreachable(delegation.zone, faults)
    return _failure(Code.NAMESERVERS_UNREACHABLE, reason, delegation, *evidence_rows(faults))


def _suggests_a_move(miss: CheckResult) -> bool:
    """When a provider falls silent, only the first of its zones ask the resolver. The rest do next time."""
    return miss.code is Code.NAMESERVERS_UNREACHABLE and any(
        row.status != KNOWN_SILENT for row in miss.evidence.answers
    )


async def _conclude(
    resolver: Resolver, proof: Proof, delegation: Delegation, findings: Findings
) -> CheckResult:
    if verdict := judge(proof, delegation.zone, findings):
        return _failure(*verdict, delegation, *findings.rows)
    validated = await Validator(resolver).validate([*findings.steps, *findings.ends])
    evidence = Evidence(tuple(findings.rows), dnssec_validated=validated)
    return CheckResult(Method.DNS, evidence=evidence, delegation=delegation)


def judge(proof: Proof, zone: str, findings: Findings) -> tuple[Code, str] | None:
    """None only if every way that the servers pointed ends at the proof."""
    ahead = [answer for answer in findings.ends if answer.has_proof]
    behind = [answer for answer in findings.ends if not answer.has_proof]
    for code, reason in findings.failures:
        if code not in (Code.TXT_MISSING, Code.CNAME_LOOP):  # one way could not be seen to its end
            return code, reason
    if ahead and (behind or findings.failures):
        return Code.TXT_PROPAGATING, reasons.propagating(proof, *_sides(findings, ahead))
    if findings.failures:
        return findings.failures[0]
    if behind:
        return _judge_miss(proof, zone, min(behind, key=lambda answer: answer.likeness.value))
    return None if ahead else (Code.TXT_MISSING, reasons.missing(proof, zone))


def _sides(findings: Findings, ahead: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    """The servers that lead to the proof, and those at which a way to it is first lost."""
    leading = list(ahead)
    for step in reversed(findings.steps):
        if step.kind is Kind.ALIAS:
            leads = any(answer.name == step.onward for answer in leading)
        else:
            leads = any((answer.name, answer.zone) == (step.name, step.onward) for answer in leading)
        if leads:
            leading.append(step)
    forks = {(answer.name, answer.zone) for answer in leading}
    rivals = [*findings.steps, *findings.ends]
    lagging = [answer for answer in rivals if (answer.name, answer.zone) in forks and answer not in leading]
    split = {(answer.name, answer.zone) for answer in lagging}
    return [answer for answer in leading if (answer.name, answer.zone) in split], lagging


def _judge_miss(proof: Proof, zone: str, answer: Answer) -> tuple[Code, str]:
    if answer.likeness is Likeness.UNRELATED:
        return Code.TXT_MISSING, reasons.nothing_of_ours(proof, zone, answer)
    return Code.TXT_MISMATCH, reasons.mismatch(proof, answer)


async def _diagnose(
    resolver: Resolver, search: Search, proof: Proof, delegation: Delegation, miss: CheckResult
) -> CheckResult:
    # Our token at the right name is nearer than anything elsewhere.
    if any(answer.likeness is Likeness.OUR_TOKEN for answer in search.findings.ends):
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
