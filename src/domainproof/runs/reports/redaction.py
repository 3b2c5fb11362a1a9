"""Hides test users' secrets, which scanners quote along with the requests that they made."""

import base64
import json
import re
from collections.abc import Iterable
from functools import cached_property

from domainproof.domains.test_users import Login

_SHORTEST = 4  # hiding a shorter secret everywhere would garble the text, and so give it away
_BACKSLASHES = r"(?>(?:\\++|%5[cC]){0,256})"  # each layer of quoting adds some
# Findings use these in their own sense, so such a password is hidden only where it is given as a value.
_ORDINARY_WORDS = frozenset(
    (
        "admin",
        "administrator",
        "default",
        "demo",
        "guest",
        "login",
        "pass",
        "password",
        "root",
        "secret",
        "test",
        "testing",
        "user",
    )
)
_ASSIGNED = (
    r"""(?:(?<=[=:])|(?<=[=:][ "'])|(?<=[=:] ["'])|(?<=[=:]\\")|(?<=[=:] \\")|(?<=%3[aAdD])|(?<= / ))"""
)
_BY_NAME = {" ": [r"\+"], "&": ["&amp;"], "<": ["&lt;"], ">": ["&gt;"], '"': ["&quot;"], "'": ["&apos;"]}


class Redactor:
    def __init__(self, logins: Iterable[Login] = ()) -> None:
        self._secrets = {secret for login in logins for secret in _secrets(login)}

    def __call__(self, text: str) -> str:
        """Blocks."""
        for pattern in self._patterns:
            text = pattern.sub("[secret]", text)
        return text

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(_spellings(secret)) for secret in sorted(self._secrets, key=len, reverse=True)]


def _secrets(login: Login) -> list[str]:
    basic = base64.b64encode(f"{login.username}:{login.password}".encode()).decode().rstrip("=")
    return [login.password, basic, *filter(None, [login.totp_secret])]


def _spellings(secret: str) -> str:
    in_json = re.escape(json.dumps(secret)[1:-1])
    if secret.lower() in _ORDINARY_WORDS:
        return rf"{_ASSIGNED}{secret}(?![\w-]|\.\w)"
    if len(secret) < _SHORTEST:
        return rf"""(?<=["'=])(?:{in_json}|{re.escape(secret)})(?=["'&\\\s]|$)"""
    spellings, bare = [in_json, re.escape(secret)], secret.replace("\\", "")
    if len(bare) >= _SHORTEST:
        gap = r"\\*+" if "%5c" in secret.lower() else _BACKSLASHES  # or it would swallow the secret's own
        spellings.append(gap.join(map(_character, bare)))
    return "|".join(spellings)


def _character(char: str) -> str:
    """As it is, or as URLs, JSON and HTML escape it. No two encoders agree on which characters need that."""
    if char.isascii() and char.isalnum():
        return char
    point, units = ord(char), char.encode("utf-16-be").hex(" ", 2).split()
    escapes = [
        "".join(f"%{byte:02x}" for byte in char.encode()),
        r"\\?" + _BACKSLASHES.join(f"u{unit}" for unit in units),
        f"&#0*{point};|&#x0*{point:x};",
        *_BY_NAME.get(char, ()),
    ]
    return f"(?:(?i:{'|'.join(escapes)})|{re.escape(char)})"
