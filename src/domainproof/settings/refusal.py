"""The error for settings that a program builds in Python."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from domainproof.errors import SettingsError


class InvalidSettingsError(ValidationError, SettingsError):
    """Caught by `except DomainproofError` and by `except pydantic.ValidationError` alike."""

    code = SettingsError.default_code

    @property
    def message(self) -> str:  # type: ignore[override]
        return "\n".join(
            f"{'.'.join(map(str, found['loc'])) or self.title}: {found['msg'].removeprefix('Value error, ')}"
            for found in self.errors()
        )


@contextmanager
def as_settings_error() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = [
            InitErrorDetails(
                type=PydanticCustomError(found["type"], found["msg"], found.get("ctx")),
                loc=found["loc"],
                input=found["input"],
            )
            for found in error.errors()
        ]
        raise InvalidSettingsError.from_exception_data(error.title, problems, hide_input=True) from None
