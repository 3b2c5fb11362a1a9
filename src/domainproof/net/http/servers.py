"""Which of a site's addresses a request goes to, when it has several that may serve different content."""

from collections import defaultdict
from dataclasses import dataclass, field

from domainproof.net.http.redirects import Url


@dataclass(slots=True)
class _Endpoint:
    """One host and port. A redirect may lead to a second, which has addresses of its own."""

    untried: list[str] | None = None
    replied: list[str] = field(default_factory=list)
    current: str | None = None


class ServerChoice:
    """Keeps requests to the server that answered, until `advance` moves on to those not yet asked.

    With a `rotation`, that number picks the address to try first.
    """

    def __init__(self, rotation: int | None = None) -> None:
        self._rotation = rotation
        self._endpoints: defaultdict[tuple[str, int], _Endpoint] = defaultdict(_Endpoint)
        self._has_progressed = False

    def candidates(self, url: Url, addresses: list[str]) -> list[str]:
        endpoint = self._endpoints[url.host, url.port]
        if endpoint.current:
            return [endpoint.current]
        if endpoint.untried is None:
            endpoint.untried = self._in_order(addresses)
        return endpoint.untried or endpoint.replied[:1] or addresses

    def note_tried(self, url: Url, address: str) -> None:
        endpoint = self._endpoints[url.host, url.port]
        if endpoint.untried and address in endpoint.untried:
            endpoint.untried = [each for each in endpoint.untried if each != address]
            self._has_progressed = True

    def note_reply(self, url: Url, address: str, *, is_redirect: bool) -> None:
        self.note_tried(url, address)
        endpoint = self._endpoints[url.host, url.port]
        endpoint.current = address
        # A server that redirects is asked again first: only through it do we reach the target's others.
        endpoint.replied.insert(0 if is_redirect else len(endpoint.replied), address)

    def replied(self, url: Url) -> list[str]:
        return self._endpoints[url.host, url.port].replied

    def advance(self) -> bool:
        """Let go of the current servers. Return whether asking again would reach another."""
        has_progressed, self._has_progressed = self._has_progressed, False
        for endpoint in self._endpoints.values():
            endpoint.current = None
        return has_progressed and any(endpoint.untried for endpoint in self._endpoints.values())

    def _in_order(self, addresses: list[str]) -> list[str]:
        if self._rotation is None:
            return addresses
        ordered, first = sorted(addresses), self._rotation % len(addresses)  # resolvers shuffle them
        return ordered[first:] + ordered[:first]
