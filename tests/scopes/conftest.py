import pytest

from tests.support.scopes import ReadyScope


@pytest.fixture
async def shop(ctx, dns, org):
    return await ReadyScope.make(ctx, dns, org, "shop.test")
