"""What lets a server say that a page has not changed (RFC 9110, sections 8.8 and 13)."""

import re
from typing import NamedTuple, Self

_SENDABLE = re.compile(r"[!-~][ -~]{0,199}")


class Validators(NamedTuple):
    """Either may be empty."""

    etag: str
    last_modified: str

    @classmethod
    def of_reply(cls, etag: str, last_modified: str, date: str) -> Self | None:
        if last_modified == date:  # the page may change again within that second
            last_modified = ""
        usable = [value if _SENDABLE.fullmatch(value) else "" for value in (etag, last_modified)]
        return cls(*usable) if any(usable) else None

    def headers(self) -> list[tuple[bytes, bytes]]:
        conditions = zip((b"If-None-Match", b"If-Modified-Since"), self, strict=True)
        return [(name, value.encode()) for name, value in conditions if value]
