"""The API's description of itself, for programs and for people."""

import asyncio

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from domainproof.api.reference import render_reference
from domainproof.api.routing import api_router

router = api_router("Reference")

# Both are made at their first call, off the loop, and kept: they need no token, and are slow to make.


@router.get("/openapi.json", include_in_schema=False)
async def get_openapi_document(request: Request) -> Response:
    return await asyncio.to_thread(lambda: JSONResponse(request.app.openapi()))


@router.get("/docs", include_in_schema=False)
async def get_reference_page(request: Request) -> Response:
    state = request.app.state
    if not hasattr(state, "reference_page"):
        state.reference_page = await asyncio.to_thread(lambda: render_reference(request.app.openapi()))
    html, policy = state.reference_page
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
