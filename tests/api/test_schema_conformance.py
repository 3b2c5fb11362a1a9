"""schemathesis calls every route from our own OpenAPI document: no 500, and no reply outside its schema."""

import asyncio
import json
import random
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import httpx
import hypothesis
import pytest
import requests
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from domainproof.api.app import create_app
from domainproof.settings import Settings
from domainproof.workflows import auto_verify
from tests.support.api import open_api
from tests.support.api_samples import BODIES, placeholders, routes_of, sample_call, seed

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
# For a longer hunt, change the seed or raise the number.
SEED = 1
EXAMPLES_PER_MODE = 10
# The routes are dealt out among this many tests, which can run side by side.
SHARES = 4


@pytest.fixture
async def sealed_api(make_context, org, sealed_network, monkeypatch):
    # The provider is out of reach here, so each auto-verify would retry for its whole wait.
    hasty = partial(auto_verify.auto_verify, wait=timedelta(seconds=0.2))
    monkeypatch.setattr(auto_verify, "auto_verify", hasty)
    ctx = await make_context(limits={"calls_per_second": 100_000})
    return await open_api(ctx, org, all_orgs=True)


@pytest.fixture(scope="module")
def schema():
    document = create_app(SimpleNamespace(settings=Settings())).openapi()
    schemathesis.openapi.from_dict(document).validate()
    # A made-up token or organization would only hide each route behind a refusal.
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        operation["security"] = []
        operation["parameters"] = [p for p in operation.get("parameters", []) if "$ref" not in p]
    return schemathesis.openapi.from_dict(document)


@pytest.mark.parametrize("share", range(SHARES))
async def test_every_route_keeps_to_the_document(sealed_api, org, dns, schema, share):
    ids, loop = await seed(sealed_api, org, dns), asyncio.get_running_loop()
    names = [name for name, route in routes_of(sealed_api.app).items() if route.include_in_schema]

    def send(case):
        call = case.as_transport_kwargs(base_url=str(sealed_api.base_url))
        wire = requests.Request(**call).prepare()
        headers = {**wire.headers, "Authorization": sealed_api.headers["Authorization"]}
        request = httpx.Request(wire.method, wire.url, headers=headers, content=wire.body)
        return asyncio.run_coroutine_threadsafe(sealed_api.send(request), loop).result()

    for name in sorted(names[share::SHARES], key=lambda name: (name.startswith("DELETE"), -name.count("/"))):
        method, path = name.split()
        operation = schema[path][method]
        real = {key: ids[key] for key in placeholders(name) if f"{{{key}}}" in path}
        # Random bodies are mostly refused, so the sample shows the reply to a good one.
        sample = await sample_call(sealed_api, name, ids)
        await sample.request.aread()
        operation.Case(path_parameters=real).validate_response(sample, checks=CHECKS)
        good_body = json.loads(sample.request.content) if name in BODIES else None
        await asyncio.to_thread(fuzz, operation, real, good_body, send)


def fuzz(operation, real_path_parameters, good_body, send):
    """Most calls use real ids, to get past the 404. Many spoil only one field of a good body."""
    modes = [schemathesis.GenerationMode.POSITIVE]
    modes += [schemathesis.GenerationMode.NEGATIVE] if operation.body or operation.query else []
    dice = random.Random(f"{SEED} {operation.label}")

    for mode in modes:

        @hypothesis.seed(SEED)
        @hypothesis.given(operation.as_strategy(mode))
        @hypothesis.settings(
            max_examples=EXAMPLES_PER_MODE if len(modes) > 1 else EXAMPLES_PER_MODE // 2,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        def check(case):
            if dice.random() < 0.8:
                case.path_parameters = real_path_parameters
            if good_body and case.body and isinstance(case.body, dict) and dice.random() < 0.6:
                case.body = good_body | dict([dice.choice(list(case.body.items()))])
            case.validate_response(send(case), checks=CHECKS)

        check()
