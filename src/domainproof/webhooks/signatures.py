"""Signs deliveries, and lets receivers check them. Receivers import this, so it needs no other package."""

import hashlib
import hmac
import re
from datetime import UTC, datetime, timedelta

TOLERANCE = timedelta(minutes=5)
_MAX_HEADER_LENGTH = 1024
_SECONDS = re.compile(r"[0-9]{1,12}")


def sign(secret: str, body: bytes, now: datetime) -> str:
    """Return the value of the signature header."""
    seconds = str(int(now.timestamp()))
    return f"t={seconds},v1={_digest(secret, seconds, body)}"


def verify_signature(
    secret: str,
    header: str | bytes | None,
    body: bytes,
    *,
    tolerance: timedelta = TOLERANCE,
    now: datetime | None = None,
) -> bool:
    """Say whether `body`, exactly as received, was signed with `secret` within `tolerance` of now.

    `header` is the value of `Service-Signature`. A missing or malformed one gives False. So does an empty
    secret, with which anyone could sign.
    """
    if not secret or not header or len(header) > _MAX_HEADER_LENGTH or not header.isascii():
        return False
    text = header.decode() if isinstance(header, bytes) else header
    fields = [field.strip().partition("=") for field in text.split(",")]
    times = [value for name, _, value in fields if name == "t"]
    if len(times) != 1 or not _SECONDS.fullmatch(times[0]):
        return False
    if abs(int((now or datetime.now(UTC)).timestamp()) - int(times[0])) > tolerance.total_seconds():
        return False
    expected = _digest(secret, times[0], body)
    return any(hmac.compare_digest(expected, value) for name, _, value in fields if name == "v1")


def _digest(secret: str, seconds: str, body: bytes) -> str:
    return hmac.new(secret.encode(), f"{seconds}.".encode() + body, hashlib.sha256).hexdigest()
