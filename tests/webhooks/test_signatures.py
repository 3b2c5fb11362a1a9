import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof import verify_signature
from domainproof.webhooks.signatures import sign

NOW = datetime.fromtimestamp(1_800_000_000, UTC)
BODY = b'{"id":"evt_1"}'
# printf '1800000000.{"id":"evt_1"}' | openssl dgst -sha256 -hmac secret
DIGEST = "5847cdad07809eddc3ac6ac8796d56ab2884e2b0831aa11ebd49b6c942021281"
HEADER = f"t=1800000000,v1={DIGEST}"

secrets = st.text(min_size=1)


def test_the_signature_is_the_one_that_openssl_computes():
    assert sign("secret", BODY, NOW) == HEADER


@pytest.mark.parametrize(("age", "accepted"), [(300, True), (-300, True), (301, False), (-301, False)])
def test_a_signature_lasts_five_minutes_either_way(age, accepted):
    assert verify_signature("secret", HEADER, BODY, now=NOW + timedelta(seconds=age)) is accepted


@pytest.mark.parametrize(
    "header", [HEADER.encode(), f"v1={DIGEST}, t=1800000000", f"{HEADER},v2=later", f"v1=00,{HEADER}"]
)
def test_order_spaces_and_unknown_fields_do_not_matter(header):
    assert verify_signature("secret", header, BODY, now=NOW)


@pytest.mark.parametrize(
    "header",
    [
        None,
        "",
        "t=1800000000",
        f"v1={DIGEST}",
        f"t=1800000000,v0={DIGEST}",
        f"t=1800000001,{HEADER}",
        f"t=1_800_000_000,v1={DIGEST}",
        f"t={'9' * 900},v1={DIGEST}",
        "t=1800000000,v1=é",
        b"t=1800000000,v1=\xff",
    ],
)
def test_a_malformed_header_is_refused(header):
    assert verify_signature("secret", header, BODY, now=NOW) is False


def test_an_unset_secret_accepts_nothing():
    assert not verify_signature("", sign("", BODY, NOW), BODY, now=NOW)


@given(secrets, st.binary(), st.binary(min_size=1))
def test_only_the_signed_body_and_its_secret_verify(secret, body, more):
    header = sign(secret, body, NOW)
    assert verify_signature(secret, header, body, now=NOW)
    assert not verify_signature(secret, header, body + more, now=NOW)
    assert not verify_signature(secret + "x", header, body, now=NOW)


@given(st.integers(0, len(HEADER) - 1), st.characters())
def test_changing_any_character_of_the_header_breaks_it(position, character):
    changed = HEADER[:position] + character + HEADER[position + 1 :]
    assert verify_signature("secret", changed, BODY, now=NOW) is (changed == HEADER)


@given(st.binary() | st.lists(st.sampled_from(["t=", "v1=", ",", "1800000000"]) | st.text()).map("".join))
def test_no_header_raises_or_passes(header):
    assert verify_signature("secret", header, BODY, now=NOW) is False


def test_a_receiver_needs_only_the_standard_library():
    program = (
        "import sys; before = set(sys.modules); from domainproof import verify_signature;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["domainproof"]
