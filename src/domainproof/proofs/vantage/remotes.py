"""Puts one question to one vantage point."""

import asyncio
import random
from contextlib import nullcontext
from datetime import timedelta
from http import HTTPStatus

import httpx
from cryptography.fernet import InvalidToken
from pydantic import SecretStr, ValidationError

from domainproof.errors import TooLargeError
from domainproof.net.http.service_client import vendor_client
from domainproof.net.network import Network
from domainproof.net.priority import is_urgent
from domainproof.proofs.vantage.messages import (
    ANSWER_SECONDS,
    MAX_CLOCK_SKEW_SECONDS,
    PATH,
    Answer,
    Claim,
    Question,
    Seals,
    read_message,
    seals_for,
)
from domainproof.text import printable

# Refusals are not sealed, so their text is not repeated: it would end up in signed receipts.
_REFUSALS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "It has another vantage.secret.",
    HTTPStatus.CONFLICT: f"Its clock and ours differ by over {MAX_CLOCK_SKEW_SECONDS // 60} minutes.",
    HTTPStatus.UNPROCESSABLE_ENTITY: "It did not understand the question, and may run another version.",
}


class NoAnswerError(Exception):
    """The message says why, as a sentence about the vantage point."""


async def ask(network: Network, url: str, secret: SecretStr, claim: Claim | None) -> Answer:
    """Return an answer that was made for this very question, by someone who knows the secret."""
    settings = network.settings.model_copy(update={"http_timeout": timedelta(seconds=ANSWER_SECONDS)})
    slot = nullcontext() if is_urgent() else network.vantage_slots[url]
    late = f"It did not answer within {ANSWER_SECONDS:g}s."
    try:
        async with asyncio.timeout(ANSWER_SECONDS), slot, vendor_client(settings) as client:
            while not (answer := await _exchange(client, url, seals_for(secret), Question(claim=claim))):
                late = f"It was too busy to answer within {ANSWER_SECONDS:g}s."
                await asyncio.sleep(random.uniform(0.5, 1.5))
            return answer
    except (TimeoutError, httpx.TimeoutException):
        raise NoAnswerError(late) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = printable(str(error) or type(error).__name__).rstrip(".")
        raise NoAnswerError(f"It could not be reached: {cause}.") from None
    except (InvalidToken, ValidationError, TooLargeError):
        raise NoAnswerError("Its reply is not an answer sealed with our vantage.secret.") from None


async def _exchange(client: httpx.AsyncClient, url: str, seals: Seals, question: Question) -> Answer | None:
    """None if it is busy."""
    sealed = seals.question.encrypt(question.model_dump_json().encode())
    async with client.stream("POST", url + PATH, content=sealed) as reply:
        status = reply.status_code
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return None
        if status != HTTPStatus.OK:
            raise NoAnswerError(_REFUSALS.get(status, f"It replied with status {status}."))
        answer = Answer.model_validate_json(seals.answer.decrypt(await read_message(reply.aiter_bytes())))
    if answer.question_id != question.id:
        raise NoAnswerError("Its reply is the answer to another question.")
    return answer
