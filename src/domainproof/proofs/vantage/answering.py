"""A vantage point's own look for a proof. It asks no other vantage point, and remembers nothing."""

import asyncio
import secrets
from functools import partial
from time import monotonic

from domainproof.net.network import Network
from domainproof.proofs.outages import explain_by_outage
from domainproof.proofs.policy import allowed_methods
from domainproof.proofs.results import CheckResult, Code, Method, Outcome
from domainproof.proofs.vantage.messages import CHECK_SECONDS, MAX_DETAIL_LENGTH, Answer, Question
from domainproof.proofs.verifier import check_proof
from domainproof.settings import Settings
from domainproof.text import listed


class Checker:
    def __init__(self, settings: Settings, network: Network) -> None:
        self._allowed = allowed_methods(settings)
        self._network = network
        self._instance = secrets.token_hex(16)

    async def answer(self, question: Question) -> Answer:
        """Raises a DomainproofError for a claim that is not a host and a proof."""
        claim, began = question.claim, monotonic()
        answer = partial(Answer, question_id=question.id, instance=self._instance)
        if claim is None:
            needs_port_53 = self._network.settings.authoritative
            if await self._network.self_test.dns_works(began, needs_port_53=needs_port_53):
                return answer(outcome=Outcome.UNKNOWN)
            return answer(outcome="unavailable", detail="Its DNS lookups are failing.")
        counting = [method for method in self._allowed if method is Method.DNS or not claim.subdomains]
        methods = [method for method in claim.methods if method in counting]
        if claim.methods[0] not in methods:  # a miss by the other methods would say nothing
            return answer(outcome="unavailable", detail=f"Its policy does not allow {claim.methods[0]} here.")
        request = claim.to_request(methods[0])
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                result = await check_proof(self._network, request, methods)
                outage = None if result else await explain_by_outage(self._network, claim.host, result, began)
        except TimeoutError:
            late = f"The check of {claim.host} did not finish within {CHECK_SECONDS:g}s."
            result, outage = CheckResult(methods[0], Code.TIMEOUT, late), None
        return answer(
            outcome="unavailable" if outage else result.outcome,
            method=result.method,
            code=result.code,
            detail=(outage or result.reason or _where_seen(result))[:MAX_DETAIL_LENGTH],
        )


def _where_seen(hit: CheckResult) -> str:
    places = [f"{each.server} ({each.address})" for each in hit.evidence.answers if each.has_proof]
    places += [f"{each.url} ({each.address})" for each in hit.evidence.exchanges if each.status == 200][:1]
    return f"Seen at {listed(list(dict.fromkeys(places)))}."
