"""Keeps a form that was opened earlier from wiping what someone has saved since."""

import hashlib

from domainproof.errors import ConflictError


def revision_of(*values: object) -> str:
    """Differs whenever the values do. Their `repr` must be the same in every process."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def require_revision(seen: str | None, current: str) -> None:
    """Call it on the locked row. A caller that has `seen` nothing replaces whatever is there."""
    if seen and seen != current:
        raise ConflictError(
            "Not saved yet: someone changed this after you opened it. The form now has their changes "
            "and yours, and warns where the two clash. Look it over, and save again.",
            code="changed_meanwhile",
        )
