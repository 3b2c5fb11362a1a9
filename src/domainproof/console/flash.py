"""A message that crosses one redirect in a cookie. It must hold no secret."""

from datetime import timedelta
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote, unquote

Tone = Literal["good", "info", "warn", "bad"]

LIFETIME = timedelta(minutes=1)
_MOST_BYTES = 1000  # escaped, at most 3,000: browsers and nginx both stop at 4 KiB


class Flash(NamedTuple):
    text: str
    tone: Tone = "good"

    def encode(self) -> str:
        return f"{self.tone}.{quote(self.text.encode()[:_MOST_BYTES], safe='')}"

    @classmethod
    def decode(cls, cookie: str) -> "Flash | None":
        named, _, text = cookie.partition(".")
        return next((cls(unquote(text), tone) for tone in get_args(Tone) if tone == named), None)
