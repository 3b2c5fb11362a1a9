"""What a command prints, as JSON or SARIF."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof.errors import InvalidInputError
from domainproof.scopes.printed_reports import Redactor, read_report

HOSTS = ["shop.test", "api.shop.test"]
FINDING = {"host": "shop.test", "title": "Öffnung", "severity": "high"}
ONE = json.dumps(FINDING, ensure_ascii=False)


def read(printed, hosts=HOSTS, secrets=()):
    content = printed if isinstance(printed, bytes) else json.dumps(printed).encode()
    return read_report(content, hosts, Redactor(secrets))


def sarif(*results, rule=None, **run):
    tool = {"driver": {"name": "example", "rules": [{"id": "R1", "name": "Rule one", **(rule or {})}]}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": list(results), **run}]}


def result(uri="https://shop.test/a", base=None, **fields):
    place = {"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": base}}}
    return {"ruleId": "R1", "message": {"text": "Seen."}, "locations": [place], **fields}


@pytest.mark.parametrize(
    "text", [f'{{"findings": [{ONE}, {ONE}]}}', f"[{ONE},\r\n{ONE}]", f"{ONE}\n\n{ONE}\n"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_object_a_list_and_json_lines_read_alike(text, encoding):
    assert read(text.encode(encoding)) == [("shop.test", "Öffnung", "high", None, None)] * 2


def test_fields_are_taken_as_scanners_write_them():
    loose = {
        "Host": "https://SHOP.test./x",
        "Title": "\x1b[1;32ma\n b\x01\x1b[0m\0",
        "SEVERITY": "Informational",
        "more": 1,
    }
    [found] = read(loose | {"description": "d" * 30_000})
    assert (found[:3], len(found.description)) == (("shop.test", "a b\ufffd", "info"), 20_000)
    assert read(b"\n") == read([]) == read(sarif()) == []


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        (b"Scanning...\n[]", "not JSON or SARIF.*line 1"),
        (f"{ONE}\n{ONE[:-3]}".encode(), "line 2"),
        (b"[" * 100_000, "nested"),
        (b"[]" * 400_001, "400,000 lists and objects"),
        ({"results": [FINDING]}, "Finding 1: It needs a host"),
        ({"findings": None}, "Finding 1: It is not a JSON object"),
        ([FINDING, FINDING | {"severity": "grave"}], 'Finding 2: "grave" is not a severity'),
        ([FINDING | {"title": 7}], "title is not a string"),
        ([FINDING | {"host": "www.shop.test"}], "www.shop.test is not attackable"),
        ([FINDING] * 10_001, "at most 10,000"),
        (sarif(result("https://other.test/")), "other.test is not attackable"),
        (sarif(result("src/app.py")), "names no host"),
        (sarif(result(level="dire")), "not a severity"),
        ({"runs": [{"tool": {}}]}, "no list of results"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_stored_is_named(printed, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(printed)


@pytest.mark.parametrize(
    ("fields", "rule", "severity"),
    [
        ({}, {}, "medium"),
        ({"level": "error"}, {}, "high"),
        ({"kind": "informational"}, {}, "info"),
        ({}, {"defaultConfiguration": {"level": "note"}}, "low"),
        ({"level": "note"}, {"properties": {"security-severity": "9.0"}}, "critical"),
        ({"properties": {"security-severity": 8.9}}, {"properties": {"security-severity": "1"}}, "high"),
        ({}, {"properties": {"security-severity": "3.9"}}, "low"),
        ({}, {"properties": {"security-severity": "HIGH"}}, "high"),
        ({"level": "error"}, {"properties": {"security-severity": "nan"}}, "high"),
        ({"ruleId": None, "ruleIndex": 0}, {"properties": {"security-severity": "0.0"}}, "info"),
    ],
)
def test_a_sarif_score_goes_before_its_level(fields, rule, severity):
    assert read(sarif(result(**fields), rule=rule)) == [
        ("shop.test", "Rule one", severity, "https://shop.test/a", "Seen.")
    ]


def test_sarif_hosts_come_from_uris():
    log = sarif(
        result("https://API.shop.test:8443/v1"),
        result("v2", "API"),
        result("src/app.py", webRequest={"target": "http://shop.test/"}),
        result("src/app.py", properties={"host": "api.shop.test"}),
        result("https://other.test/", kind="pass"),
        originalUriBaseIds={"API": {"uri": "https://api.shop.test/"}},
    )
    assert [found.host for found in read(log)] == [HOSTS[1], HOSTS[1], HOSTS[0], HOSTS[1]]
    assert read(sarif(result("file:///src/app.py")), ["shop.test"])[0].host == "shop.test"


def test_a_sarif_message_may_be_one_of_its_rules():
    message, rule = {"id": "m", "arguments": ["id"]}, {"messageStrings": {"m": {"text": "{0} is echoed"}}}
    assert read(sarif(result(message=message), rule=rule))[0].description == "id is echoed"


def test_a_test_users_secret_never_becomes_part_of_a_finding():
    quoting = FINDING | {"title": "Signed in with p@ss word", "location": "/login?p=p%40ss+word"}
    [found] = read(quoting, secrets=["p@ss word"])
    assert (found.title, found.location) == ("Signed in with [secret]", "/login?p=[secret]")


NAMES = st.sampled_from(
    ["ruleId", "ruleIndex", "message", "text", "locations", "kind", "level", "webRequest", "target"]
)
LEAVES = st.none() | st.integers(-1, 1) | st.sampled_from(["R1", "error", "http://[", "https://shop.test"])
SHAPES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=8)


@given(st.dictionaries(NAMES, SHAPES, max_size=3))
def test_a_sarif_result_of_any_shape_is_one_finding_or_a_clear_error(fields):
    with contextlib.suppress(InvalidInputError):
        assert [found.host for found in read(sarif(result(**fields)), ["shop.test"])] == ["shop.test"]
