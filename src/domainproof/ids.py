"""Public identifiers."""

import secrets
import threading
import time

_lock = threading.Lock()
_last_tick = 0


def new_id(prefix: str) -> str:
    """Return `<prefix>_<hex>`. Ids sort by creation, so they serve as cursors and keep indexes compact."""
    global _last_tick
    with _lock:
        tick = _last_tick = max(time.time_ns() // 1000, _last_tick + 1)
    return f"{prefix}_{tick:014x}{secrets.token_hex(5)}"
