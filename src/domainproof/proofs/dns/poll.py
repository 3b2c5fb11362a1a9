"""The cheap miss: one query to one name server, from a shared port. It can never prove anything."""

from domainproof.net.dns.authority import MAX_ADDRESSES
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.faults import Fault
from domainproof.net.dns.resolver import Resolver
from domainproof.net.dns.wire import Reply
from domainproof.net.errors import NetworkError
from domainproof.net.priority import lower_priority
from domainproof.proofs.dns import reasons
from domainproof.proofs.dns.answers import Answer, Kind, denial_status, read_authority
from domainproof.proofs.dns.search import evidence_rows, no_answer, rule_out_wildcard, sibling_of
from domainproof.proofs.dns.verdicts import judge_miss
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import CheckResult, Code, Evidence, Method, ServerAnswer

_MAX_TRIES = 3
_NOT_ASKED = {Fault.KNOWN_SILENT, Fault.NO_ROUTE}


async def poll(resolver: Resolver, proof: Proof, delegation: Delegation) -> CheckResult | None:
    """Stop at one authoritative "no", or when every server is silent. None if a search must decide."""
    name, zone, ask = proof.txt_host, delegation.zone, resolver.authority.poll
    faults: dict[str, Answer] = {}  # by address
    while asked := ask(delegation, name, faults):
        source, outcome = asked[0], await asked[1]
        if isinstance(outcome, Reply) and outcome.is_denial:  # nearly every poll ends here
            row = ServerAnswer(source.server, source.address, name, denial_status(outcome))
            return _miss(Code.TXT_MISSING, reasons.missing(proof, zone), delegation, row)
        answer = read_authority(source, name, zone, outcome, proof)
        if answer.kind is Kind.ALIAS and (asked := ask(delegation, sibling := sibling_of(name), faults)):
            answer = rule_out_wildcard(answer, read_authority(asked[0], sibling, zone, await asked[1], proof))
        if answer.kind in (Kind.TEXT, Kind.WILDCARD_ALIAS) and not answer.has_proof:
            return _miss(*judge_miss(proof, zone, answer), delegation, answer.row())
        if not answer.fault:
            return None
        faults[source.address] = answer
        tries = sum(failed.fault not in _NOT_ASKED for failed in faults.values())
        if tries == _MAX_TRIES or len(faults) == MAX_ADDRESSES:
            return None
    return await _report_silence(resolver, delegation, list(faults.values()))


async def _report_silence(
    resolver: Resolver, delegation: Delegation, failed: list[Answer]
) -> CheckResult | None:
    """None if a server is lame rather than silent, or the zone has moved: a search can tell more."""
    faults = {answer.fault for answer in failed}
    if not faults or not faults <= {Fault.TIMED_OUT, *_NOT_ASKED}:
        return None
    # When a provider goes down, only the polls that waited for it look for a move. That spares the parent.
    has_waited = faults != {Fault.KNOWN_SILENT}
    if has_waited and delegation.is_remembered and await _may_have_moved(resolver, delegation):
        return None
    return _miss(Code.NAMESERVERS_UNREACHABLE, str(no_answer(failed)), delegation, *evidence_rows(failed))


async def _may_have_moved(resolver: Resolver, known: Delegation) -> bool:
    lower_priority()
    try:
        return (await resolver.delegation(known.zone, cached=True)).servers != known.servers
    except NetworkError:
        return True


def _miss(code: Code, reason: str, delegation: Delegation, *rows: ServerAnswer) -> CheckResult:
    return CheckResult(Method.DNS, code, reason, None, Evidence(rows), delegation)
