import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof_providers.adapter import Access
from domainproof_providers.errors import InvalidCredentialsError
from domainproof_providers.registry import all_providers, get_provider

GUID = "3f2b8c1e-0d4a-4b7e-9a61-5c8d2e7f9b10"
VALID = {
    "cloudflare": {"token": "t"},
    "rfc2136": {"server": "ns.example.test", "key_name": "k", "key_secret": "YWJj"},
    "powerdns": {"url": "https://ns.example.test", "api_key": "k"},
    "google": {"token": "t", "project": "p"},
    "azure": {"tenant_id": GUID, "client_id": GUID, "client_secret": "s", "subscription_id": GUID},
}


def problems(provider, given):
    with pytest.raises(InvalidCredentialsError) as caught:
        get_provider(provider).validate(given)
    return caught.value


def test_answers_are_cleaned_defaulted_and_split():
    given = {
        "server": " [2001:DB8::1] ",
        "port": 5353,
        "key_name": "Key.",
        "key_secret": "YW\nJj\n",
        "algorithm": "",
    }

    credentials = get_provider("rfc2136").validate(given)

    assert credentials.secrets == {"key_secret": "YWJj"}
    assert credentials.options == {
        "server": "2001:db8::1",
        "port": "5353",
        "key_name": "key",
        "algorithm": "hmac-sha256",
    }
    assert "YWJj" not in repr(Access(http=None, credentials=credentials))


def test_every_key_at_fault_is_named_at_once():
    error = problems(
        "rfc2136", {"sever": "ns.example.test", "port": 0, "key_name": "k", "key_secret": "YWJj"}
    )

    assert list(error.problems) == ["sever", "server", "port"]
    assert '"sever" is unknown' in error.message
    assert "server is missing" in error.message


@pytest.mark.parametrize(
    ("provider", "key", "value"),
    [
        *(
            ("cloudflare", "token", value)
            for value in ("s3\r\nX: y", "Bearer s3", "s3\u200b", "s3" * 9000, True, ["s3"])
        ),
        *(
            ("rfc2136", "server", value)
            for value in ("ns.test:53", "dns://ns.test", "fe80::1%eth0", "a..test")
        ),
        *(("rfc2136", "port", value) for value in (65536, "٥٣", 5.3)),
        ("rfc2136", "key_secret", "s3!"),
        ("rfc2136", "algorithm", "gss-tsig"),
        *(
            ("powerdns", "url", value)
            for value in (
                "ftp://a.test",
                "a.test",
                "http://u:s3@a.test",
                "http://a.test/?s3",
                "http://a.test:x",
                "http://[",
            )
        ),
        ("powerdns", "server_id", "../zones"),
        ("google", "project", "a/../b"),
        ("google", "service_account_key", '{"type": "authorized_user", "client_secret": "s3"}'),
        ("azure", "tenant_id", "other.test/x?"),
        ("azure", "resource_group", "a/b"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_value_is_refused_without_being_echoed(provider, key, value):
    error = problems(provider, VALID[provider] | {key: value})

    assert list(error.problems) == [key]
    assert str(value) not in error.message


def test_a_token_pasted_as_a_key_is_not_echoed():
    error = problems("cloudflare", {"Zx9" * 13: ""})

    assert "Zx9" not in f"{error} {error.problems}"


def test_google_needs_one_way_in_and_a_project():
    assert "either service_account_key or token" in problems("google", {"project": "p"}).message
    assert list(problems("google", {"token": "t"}).problems) == ["project"]


def test_a_grant_takes_options_but_no_secrets():
    assert get_provider("dnsimple").validate_options({"account_id": 7}).options == {"account_id": "7"}
    assert get_provider("cloudflare").validate_options({}).options == {}
    with pytest.raises(InvalidCredentialsError, match=r'"token" is unknown.*project is missing'):
        get_provider("google").validate_options({"token": "t"})


@given(st.data(), st.sampled_from(list(VALID)))
def test_any_input_is_refused_cleanly_or_survives_being_stored_and_read_again(data, provider_id):
    provider = get_provider(provider_id)
    keys = st.sampled_from([field.name for field in provider.fields])
    changes = data.draw(st.dictionaries(keys, st.text() | st.integers() | st.none(), max_size=2))
    try:
        credentials = provider.validate(VALID[provider_id] | changes)
    except InvalidCredentialsError as error:
        assert error.message.isprintable()
    else:
        assert provider.validate({**credentials.secrets, **credentials.options}) == credentials


def test_descriptors_refer_only_to_their_own_options():
    for provider in all_providers():
        options = {field.name for field in provider.fields if not field.secret}
        assert provider.server is None or provider.server.name in options
        assert provider.oauth is None or set(provider.oauth.options_from_token.values()) <= options
