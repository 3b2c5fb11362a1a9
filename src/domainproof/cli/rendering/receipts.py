"""What a check of a receipt found, and whose word each part rests on."""

from datetime import datetime

from domainproof.cli.rendering.output import print_prose, print_table, styled
from domainproof.receipts.checking import CheckedProof, Verdict
from domainproof.text import printable


def print_verdict(verdict: Verdict) -> None:
    if not verdict.valid:
        print_prose(f"The receipt is {styled('not valid', 'red')}. {verdict.reason}")
        return
    print(f"The receipt is {styled('valid', 'green')}.")
    names = ("issuer", "org_id", "run_id", "started_by", "started_at")
    print_table([(name, verdict.claims[name]) for name in names if name in verdict.claims], indent="  ")
    for proof in verdict.proofs:
        _print_proof(proof)


def _print_proof(proof: CheckedProof) -> None:
    claims = proof.claims
    source = f"the wildcard {claims.wildcard}" if claims.wildcard else claims.method
    print(f"\n{claims.host}: proven by {source} at {_shown(claims.checked_at)}")
    if claims.txt_host:
        print(f'  {claims.txt_host} TXT "{claims.txt_value}"')
    if claims.adopted:
        print_prose("The record is adopted: only the issuer says that it was meant as a proof.", "  ")
    if proof.signed:
        since, until = map(_shown, proof.signed)
        print_prose(f"DNSSEC confirms the record, with signatures valid from {since} to {until}.", "  ")
    else:
        print_prose(f"This is the issuer's word alone. {printable(claims.no_chain_reason or '', 500)}", "  ")


def _shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} {moment.tzname()}"
