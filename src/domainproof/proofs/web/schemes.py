"""What the file and meta checks share: trying both schemes, and explaining a fetch that gave no content."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from http import HTTPStatus
from typing import NamedTuple

from domainproof.net.http.faults import NOT_THE_SITE, HttpError
from domainproof.net.http.fetcher import SCHEMES, Attempt, Failure, Fetcher, Hop, SiteSession
from domainproof.net.http.redirects import REDIRECT_STATUSES, www_twin
from domainproof.proofs.results import CheckResult, Code, Evidence, HttpExchange, Method, Scheme
from domainproof.proofs.web.bot_walls import is_challenge
from domainproof.text import listed, printable

_log = logging.getLogger(__name__)

_LET_US_IN = 'Let requests whose User-Agent starts with "domainproof" through, or use the DNS record instead.'
_ADVICE = {
    "address_forbidden": "Point the name at a public address, or use the DNS record instead.",
    "connect_failed": "Check that the site opens in a browser from outside your own network.",
    "tls_failed": "Ask whoever hosts the site for a valid certificate with its full chain.",
    "timeout": "Check that the site is up, and that no firewall hides it from outside your own network.",
    "too_large": "Ask whoever hosts the site why, or use the DNS record instead.",
    "redirect_loop": "Remove the redirect rule that sends visitors in circles, or that needs cookies.",
    "http_status": "Correct the site's redirect rule.",
}
_STATUS_NAMES = {status.value: f"{status.value} ({status.phrase})" for status in HTTPStatus}


class Miss(NamedTuple):
    code: Code
    reason: str


class JudgedFetch(NamedTuple):
    """What one scheme gave: the proof, unless there is a miss."""

    miss: Miss | None
    attempts: Sequence[Attempt]


class SchemeResults:
    """The results of one method over HTTPS and, unless that settled the matter, over HTTP."""

    def __init__(self, results: Sequence[CheckResult]) -> None:
        self._results = results

    @property
    def best(self) -> CheckResult:
        """A hit, else one that got an HTTP reply; HTTPS wins a tie. Its evidence covers both schemes."""
        best = min(self._results, key=lambda result: (not result.found, not _got_reply(result)))
        exchanges = tuple(each for result in self._results for each in result.evidence.exchanges)
        reason = best.reason
        if not _got_reply(best) and len({each.detail for each in exchanges}) > 1:
            reason = f"{reason} Plain HTTP would do too. {exchanges[-1].detail}"
        return replace(best, reason=reason, evidence=Evidence(exchanges=exchanges))

    def of(self, scheme: Scheme) -> CheckResult:
        """The result of the attempt that began on `scheme`, or the one that made that attempt needless."""
        return next((result for result in self._results if result.scheme == scheme), self._results[0])


async def check_schemes(
    fetcher: Fetcher,
    host: str,
    method: Method,
    look: Callable[[SiteSession, Scheme], Awaitable[JudgedFetch]],
) -> SchemeResults:
    results: list[CheckResult] = []
    try:
        async with fetcher.session(host) as session:
            for scheme in SCHEMES:
                miss, attempts = await look(session, scheme)
                code, reason = miss or (None, None)
                exchanges = tuple(each for attempt in attempts for each in _exchanges(attempt))
                results.append(CheckResult(method, code, reason, scheme, Evidence(exchanges=exchanges)))
                if code in (None, Code.FILE_REFLECTED):  # a host that proves any token proves nothing
                    break
    except Exception as error:  # a fault of ours must neither stop a batch nor count as an absence
        _log.exception("the %s check of %s failed", method, host)
        reason = (
            f"The verifier itself failed while reading {host} ({type(error).__name__}); its log says why. "
            f"{NOT_THE_SITE}"
        )
        results = [CheckResult(method, Code.CONNECT_FAILED, reason, scheme) for scheme in SCHEMES]
    return SchemeResults(results)


def judge_fetch(attempt: Attempt) -> Miss | None:
    """Explain an attempt that did not end in content with status 200."""
    hop = attempt.last
    if hop.status != 200 and is_challenge(hop):
        return challenged(attempt)
    if failure := attempt.failure:
        seen = f"We could not read {place(attempt)}. {failure.message}"
        return Miss(Code(failure.kind), f"{seen} {_advice(failure, attempt)}".rstrip())
    if hop.status == 200:
        return None
    seen = answered(attempt)
    if hop.status == 429:
        return Miss(Code.ACCESS_BLOCKED, f"{seen}: the site limits how often it may be asked. {_LET_US_IN}")
    if hop.status in (401, 403):
        return Miss(
            Code.ACCESS_BLOCKED, f"{seen}: a login, firewall or access rule is in the way. {_LET_US_IN}"
        )
    return Miss(Code.HTTP_STATUS, f"{seen} where 200 is needed. Check that this address opens in a browser.")


def challenged(attempt: Attempt) -> Miss:
    return Miss(
        Code.ACCESS_BLOCKED, f"{place(attempt)} answered with a test meant to stop bots. {_LET_US_IN}"
    )


def answered(attempt: Attempt) -> str:
    status = attempt.last.status or 0
    return f"{place(attempt)} answered with status {_STATUS_NAMES.get(status, status)}"


def place(attempt: Attempt) -> str:
    """Where the attempt ended, and where it began if that differs."""
    first, last = attempt.hops[0], attempt.last
    return _shown(last) if first.url == last.url else f"{_shown(last)} (redirected from {_shown(first)})"


def _advice(failure: Failure, attempt: Attempt) -> str:
    if isinstance(failure.cause, HttpError) and failure.cause.advice:
        return failure.cause.advice
    if failure.kind == "redirect_offsite":
        host = attempt.hops[0].url.host
        hosts = listed([name for name in (host, www_twin(host)) if name], "or")
        return f"Only {hosts} can give this proof: turn that redirect off, or use the DNS record instead."
    return _ADVICE.get(failure.kind, "")  # a DNS failure's message already holds its advice


def _exchanges(attempt: Attempt) -> list[HttpExchange]:
    exchanges = []
    for hop in attempt.hops:
        if attempt.failure and hop is attempt.last:
            detail = attempt.failure.message
        elif hop.status in REDIRECT_STATUSES:
            detail = f"redirects to {printable(hop.header(b'location').encode('latin-1'), 200)}"
        else:
            detail = printable(hop.body, 80) if hop.body else ""
        exchanges.append(HttpExchange(_shown(hop), hop.address, hop.status, detail))
    return exchanges


def _shown(hop: Hop) -> str:
    return printable(str(hop.url), 400)


def _got_reply(result: CheckResult) -> bool:
    # Endless headers are a reply too, though one whose status we never get to see.
    return result.code is Code.TOO_LARGE or any(exchange.status for exchange in result.evidence.exchanges)
