"""Tells someone who is about to add the TXT record by hand that it may take their site offline."""

from typing import NamedTuple

from domainproof.domains.instructions import Instructions
from domainproof.text import listed


class WildcardWarning(NamedTuple):
    headline: str
    advice: str


def wildcard_warning(instructions: Instructions) -> WildcardWarning | None:
    """A definite warning if the host exists only through a wildcard, and a hedged one if we cannot tell."""
    domain = instructions.domain
    if instructions.wildcard:
        others = [f"the {spec.label}" for spec in instructions.methods.values() if spec.fetches_site]
        otherwise = f", or use {listed(others, 'or')}" if others else ""
        return WildcardWarning(
            f"The TXT record would take {domain.base} offline.",
            f"The host exists only through the wildcard {instructions.wildcard}, which stops covering a name "
            f"that has records below it. First copy the wildcard's records to {domain.base}{otherwise}.",
        )
    # DNS is not asked about a proof that is in place, and a wildcard may be why that is a file or a tag.
    was_not_asked = domain.has_proof_in_place and domain.method != "dns"
    if instructions.may_hide_wildcard or (was_not_asked and instructions.zone != domain.base):
        return WildcardWarning(
            f"If {domain.base} exists only through a wildcard (*) record, first give it a record of its own.",
            "Otherwise the TXT record stops the wildcard from covering it, and takes the site offline.",
        )
    return None
