"""The manual's reference sections are written from the descriptors.

To bring them up to date: `python -m tests.providers.test_docs`.
"""

import re
import textwrap
from pathlib import Path

import httpx

from domainproof_providers.adapter import Access
from domainproof_providers.registry import all_providers

PAGE = Path(__file__).parents[2] / "docs" / "providers.md"


def table():
    rows = ["| Provider | Id | Browser flow | Tried against a real server |", "|---|---|---|---|"]
    for provider in all_providers():
        flow, tried = "yes" if provider.oauth else "no", provider.tried_against or "never"
        rows.append(f"| {provider.name} | `{provider.id}` | {flow} | {tried} |")
    return "\n".join(rows)


def field_row(field):
    need = "required" if field.required else f"default `{field.default}`" if field.default else "optional"
    choices = f"One of {', '.join(field.choices)}." if field.choices else ""
    return f"| `{field.name}` | {need} | {' '.join(filter(None, [f'{field.label}.', field.help, choices]))} |"


def paragraph(text):
    return textwrap.fill(text.replace("*", r"\*"), 110, break_long_words=False, break_on_hyphens=False)


def section(provider):
    parts = [f"### {provider.name}"]
    if provider.extra:
        parts.append(f"Install the extra first: `pip install '{provider.extra.requirement}'`.")
    parts.append(paragraph(provider.credential_help))
    parts.append("\n".join(["| Key | | Meaning |", "|---|---|---|", *map(field_row, provider.fields)]))
    if oauth := provider.oauth:
        scopes = f" The flow asks for `{' '.join(oauth.scopes)}`." if oauth.scopes else ""
        parts.append(paragraph(f"OAuth client: {oauth.registration_help}{scopes}"))
    return "\n\n".join(parts)


def updated(page):
    for name, text in {"table": table(), "credentials": "\n\n".join(map(section, all_providers()))}.items():
        start, end = f"<!-- generated: {name} -->", f"<!-- end: {name} -->"
        page = f"{page[: page.index(start)]}{start}\n{text}\n{page[page.index(end) :]}"
    return page


def test_the_manual_is_in_step_with_the_descriptors():
    assert PAGE.read_text() == updated(PAGE.read_text()), __doc__


async def test_the_manuals_example_adapter_works(http, wire):
    example = {}
    exec(re.search(r"```python\n(.+?)```", PAGE.read_text(), re.DOTALL)[1], example)
    provider = example["PROVIDER"]
    wire.router.get("https://api.acme.example/v1/zones/shop.test").respond(json={"id": 7})
    wire.router.get("https://api.acme.example/v1/zones/7/records").respond(json=[])
    created = wire.router.post("https://api.acme.example/v1/zones/7/records").respond(httpx.codes.CREATED)
    adapter = provider.open(Access(http=http, credentials=provider.validate({"token": "t"})))

    assert await adapter.publish(await adapter.find_zone("shop.test"), "_v.shop.test", "ours")
    assert created.calls.last.request.headers["Authorization"] == "Bearer t"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text()))
