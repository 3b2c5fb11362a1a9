import re

import dns.name
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import display_host, normalize_host
from domainproof.proofs.proof import Proof


def refusal(text, brand="service"):
    with pytest.raises(InvalidInputError) as caught:
        normalize_host(text, brand)
    assert caught.value.code == "invalid_scope_target"
    return caught.value.message


def outcome(text):
    try:
        return normalize_host(text)
    except InvalidInputError:
        return None


@pytest.mark.parametrize(
    "text",
    [
        "  Shop.EXAMPLE.com.\n",
        "https://shop.example.com/a/b?c=d#e",
        "HTTP://shop.example.com:80",
        "shop.example.com:443/path",
        "shop.example.com?from=a@b.example",
        "https://shop.example.com/@someone",
        "//shop.example.com",
        "https:/shop.example.com",
        "https:\\\\shop.example.com\\path",
        "https://%73hop.example.com",
        "<https://shop.example.com/>",
        '" shop.example.com "',
        "“shop.example.com”",
        "shop。example．com｡",
        "ｓｈｏｐ.example.com",
        "\ufeff\u200b sh\u00adop.exam\u200dple.com\u200e\u00a0",
        "\u200d\u202ahttps://shop.example.com\u202c",
    ],
)
def test_spellings_of_one_host(text):
    assert normalize_host(text) == "shop.example.com"


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("faß.de", "xn--fa-hia.de"),
        ("BU\u0308CHER.de", "xn--bcher-kva.de"),
        ("bü\u200dcher.de", "xn--bcher-kva.de"),
        ("XN--BCHER-KVA.de", "xn--bcher-kva.de"),
        ("_a_b.bücher.de", "_a_b.xn--bcher-kva.de"),
        ("ab--c.test", "ab--c.test"),
        ("1.2.3.4.example.com", "1.2.3.4.example.com"),
        ("acme.github.io", "acme.github.io"),
    ],
)
def test_accepted(text, host):
    assert normalize_host(text) == host


@pytest.mark.parametrize("word", ["نامه\u200cای", "ශ්\u200dරී"])
def test_a_joiner_that_is_part_of_a_word_makes_another_host(word):
    host = normalize_host(f"{word}.com")
    assert display_host(host) == f"{word}.com"
    assert host != normalize_host(re.sub("[\u200c\u200d]", "", f"{word}.com"))


CAUSES = {
    "IP address": [
        *["127.0.0.1", "127.1", "2130706433", "0x7f000001", "0x7F.0.0.1", "0177.0.0.01", "127.0.0.1."],
        *["１２７。０。０。１", "http://127.0.0.1:8080/", "10.0.0.0/8", "http://%31%32%37.0.0.1", "a.0x10"],
        *["::1", "[::1]:443", "https://[2001:db8::1]/", "::ffff:127.0.0.1", "fe80::1%eth0"],
    ],
    "wildcard": ["*.example.com", "https://*.example.com", "＊.example.com"],
    "e-mail": ["jane@example.com", "mailto:jane@example.com", "<jane@example.com>"],
    "user name": ["https://jane@example.com", "https://a.example\\@b.example"],
    "port": ["example.com:8443", "https://example.com:0", "example.com:http"],
    "http and https": ["ftp://example.com", "file:///etc/hosts"],
    "single label": ["localhost", "com."],
    "public suffix": ["co.uk", "github.io", "公司.cn"],
    "IDNA": ["xn--a.com", "xn--.com", "xn--abc-.com", "xn--bücher.de", "☃.net", "aא.com"],
    "no name": ["", "  ", "https://", ".example.com", "a..example.com", "example.com.."],
    "hyphen": ["-a.example.com", "a-.example.com"],
    "a space": ["exa mple.com", "exa\u00a0mple.com"],
    "holds": ["a\0.example.com", "a.example\n.com", "a／b.example.com", "a\ud800.com", "a,b.com"],
    "63 characters": ["a" * 64 + ".com"],
    "253 characters": ["a." * 2000 + "COM\ud800"],
    "8,192 characters": ["ü" * 1_000_000],
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_refusal_names_its_cause(cause):
    for text in CAUSES[cause]:
        assert cause in refusal(text)


def test_a_refusal_names_the_input_safely():
    assert '"bad\\x1b[2J.example"' in refusal("bad\x1b[2J.example")


@pytest.mark.parametrize(
    "text",
    [
        "https://jane:hunter2@example.com",
        "jane:hunter2@example.com",
        "https://hunter2@example.com",
        "https:\\\\hunter2@example.com",
        "https://jane:hunter2/x@example.com",
        "https://jane:a@hunter2@example.com",
        "jane:hunter2//x@example.com",
        "postgresql://jane:hunter2@example.com/db",
        "https://jane:hunter2" + "x" * 9000 + "@example.com",
    ],
    ids=lambda text: text[:40],
)
def test_a_password_is_never_echoed(text):
    message = refusal(text)
    assert "hunter2" not in message
    assert "example.com" in message


def test_the_longest_host_depends_on_the_brand():
    host = ".".join(["a" * 63] * 3 + ["b" * 41, "com"])
    assert len(Proof(normalize_host(host), "").txt_host) == 253
    assert "236 characters" in refusal(host, brand="services")


PIECES = [*'aZ09-_.:/\\@ <>"%ßüİς。א', "\u200c", "\u200d", "\u0308", "ه", "xn--", "https://", ".com", "0x"]
typed = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=6).map("".join)


@given(typed, st.sampled_from(["", ".test"]))
@example("u\u200d\u0308", ".test")
def test_any_text_gives_a_stable_dns_name_or_a_printable_refusal(start, ending):
    text = start + ending
    if (host := outcome(text)) is None:
        assert refusal(text).isprintable()
        return
    assert re.fullmatch(r"[a-z0-9_.-]+", host)
    assert dns.name.from_text(host).to_text() == f"{host}."
    assert normalize_host(host) == host
    assert normalize_host(display_host(host)) == host


@given(
    st.lists(st.sampled_from(["a", "1", "-", "_", ".", ".", "xn--", "0x", "com"]), max_size=8).map("".join)
)
def test_plain_ascii_is_judged_as_any_other_spelling(text):
    assert outcome(text) == outcome(f" {text.upper()} ")


@given(st.ip_addresses())
def test_no_address_passes(address):
    assert "IP address" in refusal(str(address))
    assert "IP address" in refusal(str(int(address)))
