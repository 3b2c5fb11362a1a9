"""Receipts as downloads."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.visit import Visit
from domainproof.receipts.issuing import get_domain_receipt, get_run_receipt

pages = Pages()


@pages.get("/console/domains/{domain_id}/receipt", needs=Right.READ_DOMAINS)
async def domain_receipt(visit: Visit, domain_id: str) -> Response:
    return _download(await get_domain_receipt(visit.ctx, visit.actor, domain_id), domain_id)


@pages.get("/console/runs/{run_id}/receipt", needs=Right.READ_SCOPES)
async def run_receipt(visit: Visit, run_id: str) -> Response:
    return _download(await get_run_receipt(visit.ctx, visit.actor, run_id), run_id)


def _download(receipt: str, subject_id: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="receipt-{subject_id}.jws"'}
    return Response(f"{receipt}\n", media_type="application/jose", headers=headers)
