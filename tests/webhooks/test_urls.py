import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof.errors import InvalidInputError
from domainproof.net.guard import AddressGuard
from domainproof.webhooks.urls import read_url

GUARD = AddressGuard()


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("https://hooks.shop.test/in?key=1", "hooks.shop.test"),
        (" HTTP://Hooks.Shop.Test.:8080\u200b\r\n", "hooks.shop.test"),
        ("https://bücher.test/ü", "xn--bcher-kva.test"),
        ("http://my_service/a@b", "my_service"),
    ],
)
def test_urls_are_taken_as_people_paste_them(text, host):
    assert read_url(text, GUARD).host == host


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("shop.test/hush", "must start with"),
        ("ftp://shop.test/hush", "must start with"),
        ("https:///hush", "must start with"),
        ("https://user:hush@shop.test/", "user name or password"),
        ("https://shop.test/hush" + "a" * 2000, "2,000 characters"),
        ("https://shop.test/hush\r\nX: 1", "control character"),
        ("https://shop.test/hush\udcff", "control character"),
        ("https://shop.test:0/hush", "port"),
        ("https://shop.test:hush/", "port"),
        ("https://xn--a.test/hush", "malformed host"),
        ("https://a..test/hush", "neither"),
        ("http://127.1/hush", "neither"),
        ("http://0x7f000001/hush", "neither"),
        ("http://localhost./hush", "allow_services"),
        ("http://127.0.0.1/hush", "allow_services"),
        ("http://[::ffff:127.0.0.1]/hush", "allow_services"),
    ],
)
def test_a_refusal_names_the_cause_and_hides_the_rest(text, cause):
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        read_url(text, GUARD)
    assert "hush" not in refusal.value.message


@given(st.text() | st.text("ax1.:/@[]%#?-é\\"))
def test_any_text_is_refused_or_has_a_plain_host(rest):
    try:
        host = read_url(f"https://{rest}", GUARD).host
    except InvalidInputError as refusal:
        assert refusal.code == "invalid_webhook_url"
    else:
        assert host.isascii() and host.isprintable() and host
