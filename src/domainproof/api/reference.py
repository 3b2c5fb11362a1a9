"""Renders the OpenAPI document as one page, which runs no script and loads nothing."""

import base64
import hashlib
import json
import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from domainproof.api.models import Json
from domainproof.api.openapi import COMMON_ERRORS
from domainproof.api.routing import BODY_LIMIT_KEY

_JSON = "application/json"
_PLACEHOLDERS = {"string": "...", "integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
_BOUNDS = {
    "minimum": "At least {:,g}.",
    "exclusiveMinimum": "More than {:,g}.",
    "maximum": "At most {:,g}.",
    "maxLength": "Up to {:,} characters.",
    "maxItems": "Up to {:,} items.",
}


class ReferencePage(NamedTuple):
    html: str
    content_security_policy: str


class Field(NamedTuple):
    name: str
    type: Markup
    is_required: bool
    description: str


def render_reference(document: Json) -> ReferencePage:
    loader = PackageLoader("domainproof.api")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(prose=_prose, type_of=_type_of, fields=_fields)
    style = loader.get_source(templates, "reference.css")[0]
    order = [tag["name"] for tag in document["tags"]]
    operations = sorted(_operations(document), key=lambda operation: order.index(operation["tag"]))
    html = templates.get_template("reference.html").render(
        style=Markup(style),
        info=document["info"],
        base_url=document["servers"][0]["url"],
        sections=[(tag, list(group)) for tag, group in groupby(operations, lambda one: one["tag"])],
        common_errors=COMMON_ERRORS,
        objects=_linked_objects(document["components"]["schemas"], operations),
    )
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    return ReferencePage(html, f"{policy}; frame-ancestors 'none'")


def _operations(document: Json) -> Iterator[Json]:
    schemas = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            content = operation.get("requestBody", {}).get("content", {_JSON: {"schema": {}}})
            [(media_type, described)] = content.items()
            body = _resolved(described["schema"], schemas)
            query = [one for one in operation.get("parameters", []) if one.get("in") == "query"]
            yield {
                "id": operation["operationId"],
                "tag": operation["tags"][0],
                "method": method.upper(),
                "path": path,
                "summary": operation["summary"],
                "description": operation.get("description", ""),
                "access": _access(operation),
                "query": [
                    _field(one["name"], _without_null(one["schema"]), one["required"]) for one in query
                ],
                "media_type": media_type,
                "most_bytes": operation.get(BODY_LIMIT_KEY),
                "body": _fields(body),
                "curl": _curl(method.upper(), path, bool(operation["security"]), media_type, body),
                "replies": dict(_replies(operation["responses"])),
            }


def _access(operation: Json) -> str:
    if not operation["security"]:
        return "Needs no token."
    needs = f"Needs the scope `{operation['security'][0]['token'][0]}` and the role {operation['x-role']}"
    return f"{needs}, on an `--all-orgs` token." if operation["x-all-orgs"] else f"{needs}."


def _replies(responses: Json) -> Iterator[tuple[str, Markup]]:
    """Leaves out the errors that every call has."""
    for status, reply in responses.items():
        if status.startswith("2"):
            kinds = reply.get("content", {}).items()
            yield (
                status,
                Markup(", ").join(_type_of(of["schema"]) if kind == _JSON else kind for kind, of in kinds),
            )
        elif own := reply["description"].removesuffix(COMMON_ERRORS.get(status, "")):
            yield status, _prose(own)


def _curl(method: str, path: str, needs_token: bool, media_type: str, body: Json) -> str:
    url = re.sub(r"{(\w+)}", lambda name: f"${name[1].upper()}", path)
    lines = [f'curl {"" if method == "GET" else f"-X {method} "}"$API{url}"']
    lines += ['-H "Authorization: Bearer $TOKEN"'] if needs_token else []
    example = {
        name: _example(field)
        for name, field in body.get("properties", {}).items()
        if name in body.get("required", ()) or "examples" in field
    }
    if media_type != _JSON:
        lines += [f"-F {name}=@FILE" for name in example]
    elif body:
        text = json.dumps(example, indent=2 if len(example) > 1 else None)
        lines.append("-d " + shlex.quote(text.replace("\n", "\n  ")))
    return " \\\n  ".join(lines)


def _example(schema: Json) -> object:
    chosen = schema.get("examples") or schema.get("enum")
    return chosen[0] if chosen else _PLACEHOLDERS.get(schema.get("type", ""), "...")


def _linked_objects(schemas: Json, operations: list[Json]) -> Json:
    """Request bodies are shown in place, so only the objects that something links to are listed."""
    linked = re.findall(r'"#object-([\w-]+)"', str(operations))
    linked += re.findall(r"#/components/schemas/([\w-]+)", str(schemas))
    return {name: schemas[name] for name in sorted({"ErrorReply", *linked})}


def _resolved(schema: Json, schemas: Json) -> Json:
    schema = _without_null(schema)
    found: Json = schemas[_name_of(schema)] if "$ref" in schema else schema
    return found


def _without_null(schema: Json) -> Json:
    """The schema of an optional value, as if it were given."""
    match schema.get("anyOf"):
        case [dict(given), {"type": "null"}]:
            return given | {key: value for key, value in schema.items() if key != "anyOf"}
    return schema


def _name_of(reference: Json) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _fields(schema: Json) -> list[Field]:
    required = schema.get("required", ())
    return [_field(name, field, name in required) for name, field in schema.get("properties", {}).items()]


def _field(name: str, schema: Json, is_required: bool) -> Field:
    facts = _without_null(schema)
    notes = [facts.get("description", "")]
    notes += [note.format(facts[key]) for key, note in _BOUNDS.items() if key in facts]
    notes += ["Never returned."] if facts.get("writeOnly") else []
    if facts.get("default") not in (None, "", []):
        notes.append(f"Default: `{json.dumps(facts['default'])}`.")
    return Field(name, _type_of(schema), is_required, " ".join(notes).strip())


def _type_of(schema: Json) -> Markup:
    if "$ref" in schema:
        return Markup('<a href="#object-{0}">{0}</a>').format(_name_of(schema))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return Markup(" or ").join(map(_type_of, choices))
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return Markup(" ").join(Markup("<code>{}</code>").format(value) for value in values)
    if "items" in schema:
        return Markup("list of {}").format(_type_of(schema["items"]))
    if "contentMediaType" in schema or schema.get("format") == "binary":
        return Markup("file")
    return escape(schema.get("format") or schema.get("type", "any"))


def _prose(text: str) -> Markup:
    """Descriptions are plain text, with `code` in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
