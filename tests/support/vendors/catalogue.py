"""Which stand-in each adapter is tested against, and the account that they all start with."""

import pytest

from tests.support.vendors.cloudflare import FakeCloudflare
from tests.support.vendors.record_apis import (
    FakeDigitalOcean,
    FakeDnsimple,
    FakeLinode,
    FakeNetlify,
    FakeVercel,
)
from tests.support.vendors.route53 import FakeRoute53
from tests.support.vendors.set_apis import FakeAzure, FakeGoogle

FAKES = {
    fake.provider: fake
    for fake in (
        FakeAzure,
        FakeCloudflare,
        FakeDigitalOcean,
        FakeDnsimple,
        FakeGoogle,
        FakeLinode,
        FakeNetlify,
        FakeRoute53,
        FakeVercel,
    )
}
HOSTED = tuple(FAKES)
OVER_HTTP = (*HOSTED, "powerdns")
EVERY = (*OVER_HTTP, "rfc2136")

ZONE = "shop.test"
CHILD = "eu.shop.test"
ONLY_CHILD = "dev.elsewhere.test"  # its parent is in another account
INTERNATIONAL = "xn--bcher-kva.test"
ZONES = (ZONE, CHILD, ONLY_CHILD, INTERNATIONAL)

OURS = "service-verify=ab12"
THEIRS = "service-verify=cd34"


def against(*providers):
    """Run a test with the `account` fixture of each of these providers."""
    return pytest.mark.parametrize("account", providers, indirect=True)
