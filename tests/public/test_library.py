"""The Python API, as a program that keeps its own tokens uses it."""

import copy
import pickle
import re

import pydantic
import pytest

from domainproof import DomainproofError, NetworkSettings, Proof, Settings, check
from domainproof.proofs.proof import decoy_for, parse_token

TOKEN = "5f1e" * 8
OWN_TOKEN = "tok_Zm9vYmFy-QUJD_x7"


@pytest.fixture
def settings(dns):
    return dns.settings(authoritative=False)


def test_a_proof_reads_its_host_as_check_does():
    assert Proof("https://Bücher.test/", TOKEN).txt_host == "_service-verify.xn--bcher-kva.test"


def test_a_host_that_cannot_be_checked_is_refused_by_the_check(settings):
    proof = Proof("localhost", TOKEN)
    assert proof.host == "localhost"
    with pytest.raises(DomainproofError, match="single label"):
        check(proof, settings=settings)


def test_a_proof_is_still_a_named_tuple():
    proof = Proof(token=TOKEN, host="Shop.test")
    assert proof == ("shop.test", TOKEN, "service") == Proof._make(proof)
    assert hash(proof) == hash(tuple(proof))
    assert proof._asdict() == {"host": "shop.test", "token": TOKEN, "brand": "service"}
    assert proof._replace(brand="acme").txt_label == "_acme-verify"
    assert repr(proof) == f"Proof(host='shop.test', token='{TOKEN}', brand='service')"
    for twin in (pickle.loads(pickle.dumps(proof)), copy.deepcopy(proof)):
        assert (type(twin), twin) == (Proof, proof)


def test_a_proof_is_checked_under_its_own_brand_and_only_a_hit_is_true(dns, settings):
    proof = Proof("https://Shop.test/", OWN_TOKEN, "acme")
    dns.add_zone("shop.test")
    assert not check(proof, method="dns", settings=settings)

    dns.publish(proof)
    assert check(proof, method="dns", settings=settings)
    assert not check(proof.host, proof.token, method="dns", settings=settings)

    other_case = check(proof._replace(token=OWN_TOKEN.swapcase()), method="dns", settings=settings)
    assert other_case.code == "txt_mismatch"


def test_a_token_is_given_exactly_once(settings):
    with pytest.raises(TypeError, match="needs a token"):
        check("shop.test", settings=settings)
    with pytest.raises(DomainproofError, match="Give it alone"):
        check(Proof("shop.test", TOKEN), TOKEN, settings=settings)


def test_a_proofs_brand_must_fit_a_name(settings):
    with pytest.raises(DomainproofError, match="brand"):
        check(Proof("shop.test", TOKEN, "../x"), settings=settings)


@pytest.mark.parametrize(
    "token", ["", "short-Token", "-" * 20, "x" * 129, *(f"{TOKEN}{char}x" for char in '/."< \n%?é')]
)
def test_a_short_or_unsafe_token_is_refused(token):
    with pytest.raises(DomainproofError, match="is not a token"):
        parse_token(token, "service")


@pytest.mark.parametrize(
    ("token", "pattern"),
    [
        ("ab12", "[0-9a-f]{4}"),
        (TOKEN * 2, "[0-9a-f]{64}"),
        ("MFRGGZDFMZTWQ2LK", "[A-Z2-7]{16}"),
        (OWN_TOKEN, r"tok_[\w-]{16}"),
        ("1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", "[0-9a-f-]{14}4[0-9a-f]{3}-[89ab][0-9a-f-]{16}"),
    ],
)
def test_a_pattern_that_fits_the_token_fits_its_decoy(token, pattern):
    assert parse_token(token, "service") == token
    for decoy in (decoy_for(token) for _ in range(50)):
        assert re.fullmatch(pattern, decoy)
        assert decoy.lower() != token.lower()


@pytest.mark.parametrize(
    ("build", "place"),
    [
        (lambda: Settings(brand="Not A Brand"), ("brand",)),
        (lambda: NetworkSettings(dns_timeout="soon"), ("dns_timeout",)),
        (lambda: Settings(network={"nonsense": "hunter2"}), ("network", "nonsense")),
        (lambda: Settings.model_validate({"mail": {"port": 0}}), ("mail", "port")),
        (lambda: Settings.model_validate_json('{"brand": "?"}'), ("brand",)),
    ],
)
def test_bad_settings_raise_our_error_and_pydantics_in_one(build, place):
    with pytest.raises(DomainproofError) as caught:
        build()
    error = caught.value
    assert isinstance(error, pydantic.ValidationError)
    assert (error.code, error.errors()[0]["loc"]) == ("invalid_settings", place)
    assert error.message.startswith(".".join(place))
    assert "hunter2" not in f"{error} {error.message}"
