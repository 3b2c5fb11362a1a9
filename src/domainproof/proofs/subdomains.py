"""Wildcard domains such as `*.example.com`: their record, and the hosts that it reaches."""

from domainproof.net.suffixes import registrable_domain
from domainproof.proofs.proof import Proof

WILDCARD = "*."
SCOPE = "scope=subdomains"


class SubdomainsProof(Proof):
    """For `host` and the names below it. The record says so, since its publisher must know what it grants."""

    __slots__ = ()

    @property
    def txt_value(self) -> str:
        return f"{super().txt_value} {SCOPE}"


def names_upwards(host: str) -> list[str]:
    """The host and each name above it, without the top-level one."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]


def reaches(base: str, host: str) -> bool:
    """Whether the wildcard of `base` can cover `host`. Names under a public suffix have other owners."""
    return (host == base or host.endswith(f".{base}")) and registrable_domain(host) == registrable_domain(
        base
    )
