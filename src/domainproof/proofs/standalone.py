"""One check with no database and no daemon: `domainproof check` and the Python API."""

import asyncio
import re
from collections.abc import Iterable

from domainproof.errors import InvalidInputError
from domainproof.net.network import Network
from domainproof.proofs.hosts import normalize_host
from domainproof.proofs.methods import CheckRequest, parse_methods
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import CheckResult, Depth, Method
from domainproof.proofs.verifier import check_proof
from domainproof.settings import NetworkSettings, Settings, load_settings
from domainproof.text import quoted


async def check_async(
    host: str,
    token: str,
    *,
    method: str | Iterable[str] | None = None,
    settings: Settings | NetworkSettings | None = None,
) -> CheckResult:
    """Look for `token` on `host`, by one method, several, or all three.

    A missing proof is a result. Only a bad host, token, method or setting raises, as a
    DomainproofError. Without `settings`, they are read as the command line reads them.
    """
    if isinstance(settings, NetworkSettings):
        settings = Settings(network=settings)
    settings = settings or load_settings()
    methods = parse_methods([method] if isinstance(method, str) else method or ()) or tuple(Method)
    proof = _read_proof(host, token, settings.brand)
    network = Network(settings.network)
    try:
        return await check_proof(network, CheckRequest(proof, Depth.DIAGNOSE), methods)
    finally:
        await network.aclose()


def check(
    host: str,
    token: str,
    *,
    method: str | Iterable[str] | None = None,
    settings: Settings | NetworkSettings | None = None,
) -> CheckResult:
    """`check_async` for programs without an event loop."""
    return asyncio.run(check_async(host, token, method=method, settings=settings))


def _read_proof(host: str, token: str, brand: str) -> Proof:
    proof = Proof(normalize_host(host, brand), "", brand)
    bare = token.strip().strip('"').removeprefix(proof.value_prefix)
    if not re.fullmatch("[0-9a-f]{4,128}", bare):
        raise InvalidInputError(f"{quoted(token)} is not a token: expected lowercase hex digits (0-9, a-f).")
    return proof._replace(token=bare)
