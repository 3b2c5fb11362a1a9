"""The stylesheet, the script and the icon, served from memory."""

import hashlib
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_MEDIA_TYPES = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}
_FOREVER = {"Cache-Control": "public, max-age=31536000, immutable"}


def asset_routes() -> list[Route]:
    return [_route(name) for name in _MEDIA_TYPES]


@cache
def asset_path(name: str) -> str:
    """It changes with the content, so browsers may keep each version for ever."""
    return f"{_path(name)}?v={hashlib.sha256(_content(name)).hexdigest()[:12]}"


def _path(name: str) -> str:
    return f"/console/static/{name}"


@cache
def _content(name: str) -> bytes:
    return files(__package__).joinpath("static", name).read_bytes()


def _route(name: str) -> Route:
    async def serve(request: Request) -> Response:
        request.scope["route"] = route  # for the request log
        return Response(_content(name), headers=_FOREVER, media_type=_MEDIA_TYPES[name])

    route = Route(_path(name), serve)
    return route
