"""What the fields of a form hold when it comes back unsaved."""

from typing import NamedTuple

from starlette.datastructures import FormData

from domainproof.revisions import revision_of


class Refill(NamedTuple):
    values: list[str]
    saved_meanwhile: list[str] | None = None  # by someone else, in a field that the visitor changed too


def fingerprint(values: list[str]) -> str:
    """Browsers send a line break as CRLF."""
    return revision_of(sorted(value.replace("\r\n", "\n") for value in values))


def refill(form: FormData, name: str, stored: list[str]) -> Refill:
    """What was typed. A field that was left as it had been opened follows what is stored now."""
    typed = [value for value in form.getlist(name) if isinstance(value, str)]
    opened = form.get(f"opened:{name}")
    if opened == fingerprint(typed):
        return Refill(stored)
    both_changed = opened and fingerprint(stored) not in (opened, fingerprint(typed))
    return Refill(typed, stored if both_changed else None)


def fields_to_hold(form: FormData) -> list[tuple[str, str]]:
    """All that a page may send back: no file, and no field that the form calls secret."""
    left_out = ["csrf", "org", "secret_fields", *form.getlist("secret_fields")]
    return [
        (name, value) for name, value in form.multi_items() if isinstance(value, str) and name not in left_out
    ]
