"""The API's description of itself."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from domainproof.api.routing import api_router

router = api_router("Reference")


@router.get("/openapi.json", include_in_schema=False)
async def get_openapi_document(request: Request) -> Response:
    return JSONResponse(request.app.openapi())
