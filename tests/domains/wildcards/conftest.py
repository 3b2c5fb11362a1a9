import pytest

from tests.support.wildcards import Estate


@pytest.fixture
async def estate(ctx, dns, org):
    return await Estate.make(ctx, dns, org)
