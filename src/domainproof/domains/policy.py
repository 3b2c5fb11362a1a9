"""What `policy.methods` means for a stored domain."""

from domainproof.domains.model import PARENT, Domain
from domainproof.proofs.policy import allowed_methods
from domainproof.proofs.results import Method
from domainproof.settings import Settings


def methods_for(domain: Domain, settings: Settings) -> tuple[Method, ...]:
    """Those that can prove it. Whoever runs one site does not speak for the names below it."""
    allowed = allowed_methods(settings)
    return tuple(method for method in allowed if method is Method.DNS) if domain.is_wildcard else allowed


def rests_on_disabled_method(domain: Domain, settings: Settings) -> bool:
    method = Method.DNS if domain.method == PARENT else domain.method
    return method is not None and method not in settings.policy.methods
