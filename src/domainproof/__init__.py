"""Proves that an organization controls a domain, and keeps proving it.

The names here are the Python API. They load on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

from domainproof.version import __version__

if TYPE_CHECKING:
    from domainproof.errors import DomainproofError
    from domainproof.proofs.proof import Proof, new_token
    from domainproof.proofs.results import CheckResult, Code, Method, Outcome
    from domainproof.proofs.standalone import check, check_async
    from domainproof.settings import NetworkSettings, Settings
    from domainproof.webhooks.signatures import verify_signature

__all__ = [
    "CheckResult",
    "Code",
    "DomainproofError",
    "Method",
    "NetworkSettings",
    "Outcome",
    "Proof",
    "Settings",
    "__version__",
    "check",
    "check_async",
    "new_token",
    "verify_signature",
]

_HOMES = {
    "errors": ("DomainproofError",),
    "proofs.proof": ("Proof", "new_token"),
    "proofs.results": ("CheckResult", "Code", "Method", "Outcome"),
    "proofs.standalone": ("check", "check_async"),
    "settings": ("NetworkSettings", "Settings"),
    "webhooks.signatures": ("verify_signature",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
