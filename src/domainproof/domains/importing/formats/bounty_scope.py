"""A bug bounty program's scope, which lists apps, code and excluded hosts beside the owner's sites."""

import re
from collections.abc import Collection, Mapping

from domainproof.domains.importing.entries import OUT_OF_SCOPE
from domainproof.domains.importing.headings import heading_key

# The assets' heading, and another that tells the platform: HackerOne's export and API, and Intigriti.
_PLATFORM_HEADINGS = {"identifier": "asset type", "asset identifier": "asset type", "endpoint": "tier"}
_TYPE_HEADINGS = ("asset type", "type", "category")
_IN_SCOPE_HEADINGS = ("eligible for submission", "in scope")
_TIER_HEADINGS = ("tier", "impact", "scope", "status")
_WEB_TYPE = re.compile(r"url|domain|wildcard|api|web ?(?:site|app|application)?(?: testing)?")
_APP_OR_CODE_TYPE = re.compile(
    r"\b(?:android|ios|app id|apk|ipa|testflight|mobile app\w*|source code|executables?)\b"
)


def asset_column(keys: list[str]) -> int | None:
    """The column of assets, if these are the headings of a platform's scope."""
    asset_key = _asset_key(keys)
    return keys.index(asset_key) if asset_key else None


def reason_to_pass_over(row: Mapping[str, str]) -> str | None:
    """`row` maps heading keys to cells. Any table may mark a row as an app or as out of scope."""
    for key, cell in row.items():
        if key in _IN_SCOPE_HEADINGS and heading_key(cell) in ("false", "no", "0", "falsch", "faux", "falso"):
            return OUT_OF_SCOPE
        if key in _TIER_HEADINGS and heading_key(cell) in ("out of scope", "out", "oos"):
            return OUT_OF_SCOPE
        if key in _TYPE_HEADINGS and cell and not _is_web(heading_key(cell), row):
            return "an app, source code or another asset that is not a site"
    return None


def _asset_key(keys: Collection[str]) -> str | None:
    return next(
        (asset for asset, other in _PLATFORM_HEADINGS.items() if asset in keys and other in keys), None
    )


def _is_web(asset_type: str, keys: Collection[str]) -> bool:
    """A platform's types are known. Other tables have types of their own, such as `Customer`."""
    if _asset_key(keys):
        return bool(_WEB_TYPE.fullmatch(asset_type))
    return not _APP_OR_CODE_TYPE.search(asset_type)
