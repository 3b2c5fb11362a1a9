"""Receipts, and the keys with which to check them."""

from pydantic import BaseModel, Field

from domainproof.api.access import Ctx, DomainsReader, ScopesReader
from domainproof.api.errors import refusals
from domainproof.api.models import Json
from domainproof.api.routing import api_router
from domainproof.receipts.issuing import get_domain_receipt, get_run_receipt
from domainproof.receipts.keys import published_keys

router = api_router("Receipts")


class Receipt(BaseModel):
    receipt: str = Field(description="A compact JWS, signed with Ed25519.")


class PublicKey(BaseModel):
    kid: str
    kty: str
    crv: str
    x: str
    use: str
    alg: str


class PublicKeys(BaseModel):
    keys: list[PublicKey]


@router.get(
    "/domains/{domain_id}/receipt",
    summary="Get a signed receipt for a domain",
    response_model=Receipt,
    responses=refusals({409: "`proof_unconfirmed`: the check did not find the proof."}),
)
async def issue_domain_receipt(ctx: Ctx, actor: DomainsReader, domain_id: str) -> Json:
    """Checks the domain now. For a signed zone the receipt holds the DNSSEC chain from the root.

    A pending domain is checked only for a token that also has `domains:write`.
    """
    return {"receipt": await get_domain_receipt(ctx, actor, domain_id)}


@router.get(
    "/runs/{run_id}/receipt",
    summary="Get a signed receipt for a run",
    response_model=Receipt,
    responses=refusals({409: "`receipt_too_large`: it would pass 128 MiB."}),
)
async def issue_run_receipt(ctx: Ctx, actor: ScopesReader, run_id: str) -> Json:
    """Holds the manifest, who started the run, and each proof as the gate saw it."""
    return {"receipt": await get_run_receipt(ctx, actor, run_id)}


@router.get("/.well-known/jwks.json", summary="Get the keys that sign receipts", response_model=PublicKeys)
async def get_signing_keys(ctx: Ctx) -> Json:
    """The current key, then the retired ones."""
    return await published_keys(ctx)
