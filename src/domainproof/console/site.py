"""Where the console stands as browsers see it, which decides its links and its cookies."""

import re
from datetime import timedelta
from urllib.parse import quote, urlencode, urlsplit

from jinja2 import Template
from starlette.requests import Request
from starlette.responses import Response

HOME = "/console/domains"
SIGN_IN = "/console/login"
IN_ORGANIZATION = "/o/{org_id}"  # goes before the path of any page

# Plain segments only: dots, backslashes and doubled slashes could redirect to another site.
_OWN_PAGE = re.compile(r"/console(/[\w-]+)*(\?[\w%&=+.~-]*)?", re.ASCII)


def with_query(path: str, **query: object) -> str:
    """Empty values are left out."""
    encoded = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{encoded}" if encoded else path


def in_organization(org_id: str, path: str) -> str:
    return IN_ORGANIZATION.format(org_id=quote(org_id, safe="")) + path


def own_page(wanted: str) -> str:
    return wanted if _OWN_PAGE.fullmatch(wanted) else HOME


class Site:
    """A proxy takes the path of `public_url` off each request, and links must put it back."""

    banner: Template | None = None  # heads every signed-in page; only the demo has one

    def __init__(self, public_url: str) -> None:
        parts = urlsplit(public_url)
        self._prefix = parts.path
        self._is_secure = parts.scheme == "https"
        # Browsers let no neighbouring host set a cookie named __Host-, but it cannot have a path.
        lock = ("__Secure-" if self._prefix else "__Host-") if self._is_secure else ""
        self._cookie_prefix = f"{lock}domainproof_"

    def url(self, path: str, **query: object) -> str:
        """Names no host, so that the console works under any name that reaches it."""
        return self._prefix + with_query(path, **query)

    def cookie(self, request: Request, name: str) -> str:
        return request.cookies.get(self._cookie_prefix + name, "")

    def cookie_names(self, request: Request) -> list[str]:
        """Oldest first, as browsers send them (RFC 6265 section 5.4)."""
        ours = self._cookie_prefix
        return [name.removeprefix(ours) for name in request.cookies if name.startswith(ours)]

    def set_cookie(self, reply: Response, name: str, value: str, lifetime: timedelta | None = None) -> None:
        reply.set_cookie(
            self._cookie_prefix + name,
            value,
            max_age=None if lifetime is None else int(lifetime.total_seconds()),
            path=self._prefix or "/",
            secure=self._is_secure,
            httponly=True,
            samesite="lax",
        )

    def clear_cookie(self, reply: Response, name: str) -> None:
        self.set_cookie(reply, name, "", timedelta())
