"""Every method and path of the specification, against the running app."""

import re

from tests.support.api import Api, refusal

# With the status of success.
SPECIFIED = """
PATCH /org 200
POST /org/onboarding-complete 200
GET /org/logo 200
POST /org/logo 200
PATCH /org/pr-review-defaults 200
POST /invites 201
GET /team 200
PATCH /team/members/{user_id} 200
DELETE /team/members/{user_id} 200
DELETE /team/invites/{invite_id} 200
GET /scopes 200
POST /scopes 201
GET /scopes/{scope_id} 200
PATCH /scopes/{scope_id}/constraints 200
PATCH /scopes/{scope_id}/context 200
POST /scopes/{scope_id}/documents 201
DELETE /scopes/{scope_id}/documents/{document_id} 200
POST /scopes/{scope_id}/targets 201
POST /scopes/{scope_id}/targets/api-spec 201
POST /scopes/{scope_id}/targets/{target_id}/verify 200
DELETE /scopes/{scope_id}/targets/{target_id} 200
POST /scopes/{scope_id}/surfaces 201
PATCH /scopes/{scope_id}/surfaces/{surface_id} 200
POST /scopes/{scope_id}/surfaces/exclude-all 200
PATCH /scopes/{scope_id}/scope-enabled 200
POST /scopes/{scope_id}/repository 200
PATCH /scopes/{scope_id}/notify-on-completion 200
PATCH /scopes/{scope_id}/schedule 200
POST /domains/check-reachability 200
GET /domains 200
POST /domains 201
GET /domains/{domain_id} 200
DELETE /domains/{domain_id} 200
POST /domains/{domain_id}/verify 200
GET /domains/{domain_id}/issues 200
GET /domains/{domain_id}/tests 200
GET /domains/{domain_id}/test-users 200
POST /domains/{domain_id}/test-users 201
DELETE /domains/{domain_id}/test-users/{test_user_id} 200
GET /dns-connections 200
POST /dns-connections/{provider}/start 200
POST /dns-connections/{provider}/callback 200
POST /dns-connections/{provider}/disconnect 200
POST /domains/{domain_id}/dns-connections/{provider}/auto-verify 200
POST /repositories/connect/start 200
POST /repositories/connect 201
POST /runs 201
GET /runs/{run_id} 200
POST /runs/{run_id}/complete 200
"""


async def test_every_specified_route_is_served_and_documented(api):
    paths, stranger = (await api.ok("GET", "/openapi.json"))["paths"], Api(api.app)
    for line in SPECIFIED.strip().splitlines():
        method, path, status = line.split()
        assert status in paths.get(path, {}).get(method.lower(), {}).get("responses", {}), line
        # An unknown path gives 404 and an unknown method 405, with or without a token.
        assert refusal(await stranger.request(method, re.sub(r"{\w+}", "x", path))) == (
            401,
            "unauthenticated",
        )
