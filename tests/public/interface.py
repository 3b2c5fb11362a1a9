"""Describes the stable Python names as lines of text, and tells which released lines no longer hold.

At a release: `python -m tests.public.interface > tests/public/released/VERSION.txt`.
"""

import dataclasses
import enum
import inspect
import pkgutil
import typing
from datetime import timedelta

import pydantic

import domainproof
import domainproof.settings

PLUG_IN_NAMES = {
    "adapter": "Access Adapter TTL_SECONDS Zone",
    "api": "Api Page",
    "descriptor": "Extra OAuth Provider ServerField",
    "detection": "Detection KnownProvider describe detect",
    "errors": "CredentialsRejectedError InvalidCredentialsError NotPermittedError ProviderError "
    "RateLimitedError RefusedError TemporaryError UnknownProviderError ZoneNotFoundError",
    "fields": "API_TOKEN Credentials Field",
    "records": "Record RecordAdapter",
    "recordsets": "RecordSet RecordSetAdapter",
    "registry": "ENTRY_POINT_GROUP all_providers broken_providers get_provider provider_ids",
    "replies": "Json",
}
# Besides abstract methods, these are the underscored names that are public.
_SPECIAL = {"_entry_for", "_value_of", "__bool__", "__getitem__", "__iter__"}
_SPECIAL |= {"_label", "_zones_named", "_add", "_remove"}
_REQUIRED = "required"


def stable_names():
    yield from (f"domainproof.{name}" for name in domainproof.__all__)
    yield from (f"domainproof.settings.{name}" for name in domainproof.settings.__all__)
    for module, names in PLUG_IN_NAMES.items():
        yield from (f"domainproof_providers.{module}.{name}" for name in names.split())


def current_facts():
    return [fact for name in stable_names() for fact in facts(name, pkgutil.resolve_name(name))]


def breaks(released, current):
    """What is gone or changed, and what old callers and subclasses would newly have to supply."""
    names = {_subject(fact) for fact in released}
    demands = [
        fact
        for fact in current
        if fact.endswith(_REQUIRED) and fact not in released and _subject(fact) in names
    ]
    # A parameter may gain a default, and a hook an implementation: only new demands count.
    lost = [fact for fact in released if fact not in current and not fact.endswith(_REQUIRED)]
    return [f"no longer: {fact}" for fact in lost] + [f"new: {fact}" for fact in demands]


def facts(name, value):
    yield f"{name} exists"
    if isinstance(value, enum.EnumType):
        yield from (f"{name} has {key} = {each.value!r}" for key, each in value.__members__.items())
        yield from _bases(name, value)
    elif inspect.isclass(value) and issubclass(value, pydantic.BaseModel):
        yield from _settings(name, value)
    elif inspect.isclass(value):
        yield from _class(name, value)
    elif inspect.isroutine(value):
        yield f"{name} is {'async' if inspect.iscoroutinefunction(value) else 'not async'}"
        yield from _parameters(name, value)


def _subject(fact):
    return fact.split()[0]


def _bases(name, cls):
    kept = (str, Exception)
    yield from (f"{name} extends {base.__name__}" for base in kept if issubclass(cls, base))
    yield from (f"{name} extends {base.__name__}" for base in cls.__mro__[1:] if _is_ours(base))


def _is_ours(cls):
    return cls.__module__.startswith("domainproof")


def _class(name, cls):
    yield from _bases(name, cls)
    if inspect.isfunction(cls.__init__):
        yield from _parameters(name, cls)
    abstract = getattr(cls, "__abstractmethods__", frozenset())
    yield from (f"{name} hook {hook} {_REQUIRED}" for hook in sorted(abstract))
    members = {key for base in cls.__mro__ if _is_ours(base) for key in vars(base)}
    if dataclasses.is_dataclass(cls):
        members |= {field.name for field in dataclasses.fields(cls)}
    for key in sorted(members):
        if not key.startswith("_") or key in _SPECIAL | abstract:
            member = getattr(cls, key, None)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            yield from facts(f"{name}.{key}", member if is_method else None)


def _parameters(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name} takes any {each.kind.description}"
            continue
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{name} takes {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name} takes {each.name} at {position}"
        if each.default is each.empty:
            yield f"{name} takes {each.name} {_REQUIRED}"
        elif isinstance(each.default, str | int | float | timedelta | None):
            yield f"{name} takes {each.name} = {each.default!r}"


def _settings(name, model):
    yield from (f"{name} has {key}" for key, value in vars(model).items() if isinstance(value, property))
    for key, field in model.model_fields.items():
        yield f"{name} has {key}"
        if field.is_required():
            yield f"{name} has {key} {_REQUIRED}"
        for inner in (field.annotation, *typing.get_args(field.annotation)):
            if inspect.isclass(inner) and issubclass(inner, pydantic.BaseModel):
                yield from _settings(f"{name}.{key}", inner)


if __name__ == "__main__":
    print("\n".join(current_facts()))
