"""Runs several methods for one proof and picks the result to report."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from domainproof.errors import InvalidInputError
from domainproof.net.dns.delegation import Delegation
from domainproof.net.network import Network
from domainproof.proofs.dns.txt import check_txt
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import CheckResult, Depth, Evidence, Method, Source, closest
from domainproof.text import listed, quoted

if TYPE_CHECKING:
    from domainproof.proofs.web.schemes import SchemeResults


def parse_methods(names: Iterable[str]) -> tuple[Method, ...]:
    try:
        return tuple(dict.fromkeys(Method(last := name) for name in names))
    except ValueError:
        raise InvalidInputError(
            f"{quoted(last)} is not a method: use {listed(list(Method), 'or')}.", code="invalid_scope_target"
        ) from None


async def check_proof(
    network: Network,
    proof: Proof,
    methods: Sequence[Method],
    depth: Depth,
    *,
    known: Delegation | None = None,
) -> CheckResult:
    """Return a hit, or else the closest failure with the evidence of all methods.

    DNS goes first, because a hit there spares the site any request. An `urgent` check, for which
    someone waits, goes ahead of background ones.
    """
    results = []
    if Method.DNS in methods:
        results.append(await check_txt(network.resolver, proof, depth, known))
        if results[0].found or len(methods) == 1:
            return results[0]
    results += await _check_site(network, proof, [m for m in methods if m is not Method.DNS])
    return _with_all_evidence(closest(results), results)


async def recheck_proof(
    network: Network, proof: Proof, source: Source, methods: Sequence[Method], depth: Depth
) -> CheckResult:
    """Return the result of `source`, which last gave the proof, unless another source finds it.

    That a site lacks a file it never had says nothing about a name server that is down.
    """
    if source.scheme is None:
        own = await check_txt(network.resolver, proof, depth)
    else:
        schemes = await _check_schemes(network, proof, source.method)
        own = schemes.best if schemes.best.found else schemes.of(source.scheme)
    others = [method for method in methods if method is not source.method]
    if own.found or not others:
        return own
    other = await check_proof(network, proof, others, Depth.FULL)
    return _with_all_evidence(other if other.found else own, [own, other])


async def _check_site(network: Network, proof: Proof, methods: list[Method]) -> list[CheckResult]:
    """Run the methods side by side, so that a slow site costs one wait, and stop at the first hit."""
    later = [asyncio.create_task(_check_schemes(network, proof, method)) for method in methods[1:]]
    try:
        results = [(await _check_schemes(network, proof, methods[0])).best]
        for task in later:
            if not results[-1].found:
                results.append((await task).best)
        return results
    finally:
        for task in later:
            task.cancel()


async def _check_schemes(network: Network, proof: Proof, method: Method) -> "SchemeResults":
    # Imported late: a run that only asks DNS needs no HTTP client and no HTML parser.
    if method is Method.FILE:
        from domainproof.proofs.web.file import check_file

        return await check_file(network.fetcher, proof)
    from domainproof.proofs.web.meta import check_meta

    return await check_meta(network.fetcher, proof)


def _with_all_evidence(chosen: CheckResult, results: Sequence[CheckResult]) -> CheckResult:
    if len(results) == 1:
        return chosen
    evidence = Evidence(
        tuple(answer for result in results for answer in result.evidence.answers),
        tuple(exchange for result in results for exchange in result.evidence.exchanges),
        chosen.evidence.dnssec_validated,
    )
    delegation = next((result.delegation for result in results if result.delegation), None)
    return replace(chosen, evidence=chosen.evidence if chosen.found else evidence, delegation=delegation)
