"""One check with no database and no daemon: `domainproof check` and the Python API."""

import asyncio
from collections.abc import Iterable

from domainproof.errors import InvalidInputError
from domainproof.net.network import Network
from domainproof.proofs.hosts import normalize_host
from domainproof.proofs.methods import CheckRequest
from domainproof.proofs.policy import allowed_methods, choose_methods, with_alternatives
from domainproof.proofs.proof import Proof, parse_token
from domainproof.proofs.results import CheckResult, Depth
from domainproof.proofs.verifier import check_proof
from domainproof.settings import NetworkSettings, Settings, load_settings


class MissingTokenError(InvalidInputError, TypeError):
    """A TypeError too, as any missing argument is."""


async def check_async(
    host: str | Proof,
    token: str | None = None,
    *,
    method: str | Iterable[str] | None = None,
    settings: Settings | NetworkSettings | None = None,
) -> CheckResult:
    """Look for `token` on `host`, by one method, several, or all that `policy.methods` allows.

    A `Proof` may stand for both. Its brand is then used, whatever the settings say.

    A missing proof is a result. Only a bad host, token, method or setting raises, as a
    DomainproofError. Without `settings`, they are read as the command line reads them.
    """
    if isinstance(settings, NetworkSettings):
        settings = Settings(network=settings)
    settings = settings or load_settings()
    methods = choose_methods(settings, [method] if isinstance(method, str) else method or ())
    proof = _read_proof(host, token, settings.brand)
    network = Network(settings.network)
    try:
        request = CheckRequest(proof, Depth.DIAGNOSE)
        result = await check_proof(network, request, methods)
        if result.found and settings.vantage.urls:
            from domainproof.proofs.vantage.quorum import consult

            result = (await consult(network, settings.vantage, request, methods, result)).judge(result)
        return with_alternatives(result, allowed_methods(settings))
    finally:
        await network.aclose()


def check(
    host: str | Proof,
    token: str | None = None,
    *,
    method: str | Iterable[str] | None = None,
    settings: Settings | NetworkSettings | None = None,
) -> CheckResult:
    """`check_async` for programs without an event loop."""
    return asyncio.run(check_async(host, token, method=method, settings=settings))


def _read_proof(host: str | Proof, token: str | None, brand: str) -> Proof:
    if isinstance(host, Proof):
        if token is not None:
            raise InvalidInputError("A Proof holds its token. Give it alone, or give a host and a token.")
        return _read_proof(host.host, host.token, Settings(brand=host.brand).brand)
    if token is None:
        raise MissingTokenError("A host needs a token. Give both, or give a Proof.")
    return Proof.exact(normalize_host(host, brand), parse_token(token, brand), brand)
