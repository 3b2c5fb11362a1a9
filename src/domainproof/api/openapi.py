"""The OpenAPI document: what FastAPI derives, plus what `ApiRoute` does around each route."""

from collections.abc import Iterator
from typing import get_args

from fastapi import FastAPI
from fastapi.openapi.constants import REF_TEMPLATE
from fastapi.openapi.utils import get_openapi
from fastapi.routing import iter_route_contexts
from pydantic.json_schema import models_json_schema

from domainproof.api.access import ORG_HEADER
from domainproof.api.event_models import Event, PingEvent
from domainproof.api.middleware import REQUEST_ID_HEADER
from domainproof.api.models import Json
from domainproof.api.routing import BODY_LIMIT_KEY, ApiRoute
from domainproof.api.screening import BODY_LIMIT

VERSION = "1.0.0"

_DESCRIPTION = f"""\
Prove that an organization controls a domain, keep proving it, and let tests start only on hosts that are \
verified now.

Make a token with `domainproof token create` and send it as `Authorization: Bearer TOKEN`. A token made \
with `--all-orgs` picks an organization with the `{ORG_HEADER}` header.

Bodies are JSON unless stated. Lists are whole unless you give `limit`. Every error is \
`{{"error": {{"code", "message"}}}}`, and every reply has an `{REQUEST_ID_HEADER}` that the log repeats."""

COMMON_ERRORS = {
    "401": "`unauthenticated`: the token is missing, unknown, expired or revoked.",
    "403": "`forbidden`: the token lacks the scope or the role.",
    "404": "`not_found`: there is no such thing, or it is another organization's.",
    "408": "`request_timeout`: the body arrived too slowly.",
    "413": "`too_large`: the body is over the limit.",
    "422": "`validation_error`: the body or a parameter is malformed.",
    "429": "`rate_limited`: wait for `Retry-After` seconds.",
    "500": "`internal_error`: a fault of the service. The log has it under `request_id`.",
    "503": "`unavailable`: the database is out of reach, or the service is stopping. "
    "`query_timeout`: a read took too long. Try again.",
}
_ERROR_CONTENT = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds.", "required": True, "schema": {"type": "integer"}}}
_ORG_PARAMETER = {
    "name": ORG_HEADER,
    "in": "header",
    "description": "For an `--all-orgs` token: the name or id of the organization to act in.",
    "schema": {"type": "string", "minLength": 1},
}
_SPANNING_ORG_PARAMETER = _ORG_PARAMETER | {"description": f"{_ORG_PARAMETER['description']} `*` is all."}


def api_routes(app: FastAPI) -> Iterator[ApiRoute]:
    for context in iter_route_contexts(app.routes):
        if isinstance(context.original_route, ApiRoute):
            yield context.original_route


def describe(app: FastAPI) -> Json:
    """Covers the API alone, whatever pages share its app."""
    routes = [route for route in api_routes(app) if route.include_in_schema]
    document = get_openapi(
        title="domainproof API",
        version=VERSION,
        description=_DESCRIPTION,
        routes=routes,
        servers=[{"url": app.state.ctx.settings.server.public_url}],
        tags=[{"name": tag} for tag in dict.fromkeys(tag for route in routes for tag in route.tags)],
    )
    for route in routes:
        for method in route.methods or ():
            _complete(document["paths"][route.path_format][method.lower()], route)
    components = document["components"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    components["parameters"] = {"Organization": _ORG_PARAMETER, "Organizations": _SPANNING_ORG_PARAMETER}
    # No route has a ping, so FastAPI has not described it.
    components["schemas"] |= models_json_schema([(PingEvent, "serialization")], ref_template=REF_TEMPLATE)[1][
        "$defs"
    ]
    document["webhooks"] = _webhooks(app.state.ctx.settings.brand.title())
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    return document


def _webhooks(brand: str) -> Json:
    headers = [
        {"name": f"{brand}-{name}", "in": "header", "required": True, "schema": {"type": "string"}}
        for name in ("Event-Id", "Event-Type", "Delivery-Id", "Signature")
    ]
    return {
        event_type: {
            "post": {
                "summary": model.__doc__,
                "parameters": headers,
                "requestBody": {
                    "required": True,
                    "content": {
                        "application/json": {"schema": {"$ref": REF_TEMPLATE.format(model=model.__name__)}}
                    },
                },
                "responses": {"2XX": {"description": "Received. After any other reply it is sent again."}},
            }
        }
        for model in (*get_args(Event), PingEvent)
        for event_type in get_args(model.model_fields["type"].annotation)
    }


def _complete(operation: Json, route: ApiRoute) -> None:
    if not (needs := route.needs):
        operation["security"] = []
        return
    operation["security"] = [{"token": [needs.right.scope]}]
    operation["x-role"] = needs.right.token_role
    operation["x-all-orgs"] = needs.right.all_orgs
    header = "Organizations" if needs.may_span else "Organization"
    operation.setdefault("parameters", []).append({"$ref": f"#/components/parameters/{header}"})
    if "requestBody" in operation:
        operation.setdefault(BODY_LIMIT_KEY, BODY_LIMIT)
        _drop_null_body(operation["requestBody"])
    own = {str(status): reply.get("description", "") for status, reply in route.responses.items()}
    responses = operation["responses"]
    for status, common in COMMON_ERRORS.items():
        responses[status] = {
            "description": f"{own.get(status, '')} {common}".strip(),
            "content": _ERROR_CONTENT,
        }
    responses["429"]["headers"] = _RETRY_AFTER
    operation["responses"] = dict(sorted(responses.items()))


def _drop_null_body(body: Json) -> None:
    """FastAPI writes an optional body as "this or null", which generators get wrong."""
    for content in body["content"].values():
        match content["schema"]:
            case {"anyOf": [given, {"type": "null"}]}:
                content["schema"] = given
