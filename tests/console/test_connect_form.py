"""The form for a provider's credentials speaks of what it shows, in plain words."""

from tests.support.programs import free_port

FORM = "/console/connections/rfc2136"
KEY = {"key_name": "key", "key_secret": "YWJj"}


async def test_a_field_at_fault_is_named_by_its_label(owner):
    page = await owner.press(FORM, "Connect", server="127.0.0.1", key_name="key", key_secret="?")

    assert page.text("#field-key_secret-help").startswith("“TSIG secret” must")
    assert page.refusal and "key_secret" not in page.text()


async def test_a_server_without_an_address_is_explained_without_a_code(owner, dns):
    dns.add_zone("shop.test")

    page = await owner.press(FORM, "Connect", server="ns.shop.test", **KEY)

    assert "was not found" in page.refusal and "host_unresolved" not in page.refusal


async def test_a_closed_port_is_explained_without_a_number(owner):
    page = await owner.press(FORM, "Connect", server="127.0.0.1", port=str(free_port()), **KEY)

    assert "connection refused" in page.refusal and "Errno" not in page.refusal
