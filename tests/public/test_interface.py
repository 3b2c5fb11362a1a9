"""The Python names of every release keep working."""

import dataclasses
import enum
import re
from abc import ABC, abstractmethod
from pathlib import Path

import pydantic
import pytest

import domainproof
from domainproof_providers.adapter import Access
from domainproof_providers.api import Api
from domainproof_providers.registry import ENTRY_POINT_GROUP, get_provider
from tests.public.interface import breaks, current_facts, facts, stable_names

DOCS = Path(__file__).parents[2] / "docs"
RELEASES = sorted(Path(__file__).with_name("released").glob("*.txt"))


def test_nothing_released_is_gone_or_changed():
    assert RELEASES
    for release in RELEASES:
        assert breaks(release.read_text().splitlines(), current_facts()) == []


def test_what_only_instances_show():
    error = domainproof.DomainproofError("Words.", code="a_code")
    assert (error.message, error.code) == ("Words.", "a_code")

    evidence = domainproof.CheckResult(domainproof.Method.DNS).evidence
    assert (evidence.answers, evidence.exchanges, evidence.dnssec_validated) == ((), (), False)

    provider, access = get_provider("netlify"), Access(http=None)
    assert {"provider", "access", "options", "secrets"} <= set(vars(provider.open(access)))
    assert {"vendor", "access", "secrets", "url"} <= set(vars(Api(provider, access)))
    assert ENTRY_POINT_GROUP == "domainproof.providers"


def test_the_manual_lists_every_stable_name():
    listed = set(re.findall(r"`(\w+)", (DOCS / "cli.md").read_text().partition("## From Python")[2]))
    assert {name.rpartition(".")[2] for name in stable_names()} - listed == set()


def test_all_that_the_plug_in_guide_imports_is_stable():
    imports = re.findall(r"^from (domainproof\S+) import (.+)", (DOCS / "providers.md").read_text(), re.M)
    used = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert used and used <= set(stable_names())


def function(host, token=None, *, method="dns"): ...


async def became_async(host, token=None, *, method="dns"): ...


def record(*fields):
    return dataclasses.make_dataclass("Record", fields)


def settings(**fields):
    return pydantic.create_model("Settings", **fields)


def base_class(*hooks):
    return type("Base", (ABC,), {hook: abstractmethod(lambda self: None) for hook in hooks})


CODES = enum.StrEnum("Code", {"A": "a", "B": "b"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (function, lambda host, token=None, port=1, *, deep=False, method="dns": None),
        (function, lambda host=None, token=None, method="dns": None),
        (CODES, enum.StrEnum("Code", {"A": "a", "NEW": "new", "B": "b"})),
        (record("id"), record("id", ("ttl", int, 1))),
        (settings(a=(int, 1)), settings(b=(int, 2), a=(int, 1))),
    ],
)
def test_a_compatible_addition_passes(old, new):
    assert breaks(list(facts("it", old)), list(facts("it", new))) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (function, lambda host, token=None: None),
        (function, lambda name, token=None, *, method="dns": None),
        (function, lambda host, port=1, token=None, *, method="dns": None),
        (function, lambda host, *, token=None, method="dns": None),
        (function, lambda host, token, *, method="dns": None),
        (function, lambda host, token=None, *, method="file": None),
        (function, lambda host, token=None, *, method="dns", actor: None),
        (function, became_async),
        (CODES, enum.StrEnum("Code", {"A": "a"})),
        (CODES, enum.StrEnum("Code", {"A": "a", "B": "other"})),
        (record("id", "name"), record("id")),
        (record("id"), record("id", "name")),
        (settings(a=(int, 1)), settings(b=(int, 1))),
        (settings(a=(int, 1)), settings(a=(int, 1), b=(int, ...))),
        (base_class("_add"), base_class("_add", "_list")),
    ],
)
def test_a_removal_or_an_incompatible_change_fails(old, new):
    assert breaks(list(facts("it", old)), list(facts("it", new)))
