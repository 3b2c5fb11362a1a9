"""Reads JSON from users, with limits on its depth and breadth."""

import json

MAX_DEPTH = 100
MAX_CONTAINERS = 400_000


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_DEPTH} levels deep")


_DECODER = json.JSONDecoder(strict=False)  # people leave tabs and line breaks inside strings


def check_breadth(text: str) -> None:
    """Call this first: the decoder holds up every thread while it builds millions of empty lists."""
    if text.count("[") + text.count("{") > MAX_CONTAINERS:
        raise ValueError(f"it holds more than {MAX_CONTAINERS:,} lists and objects")


def decode_json(text: str, start: int = 0) -> tuple[object, int]:
    """Return the value that begins at `start`, and where it ends. Raises ValueError."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise TooDeepError from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value, end
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise TooDeepError
