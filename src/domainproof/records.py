"""Turns a record into the JSON that the API and `--json` show."""

from datetime import datetime
from typing import Any, NamedTuple

from domainproof.clock import format_time


def as_json(record: NamedTuple) -> dict[str, Any]:
    """Its fields, with times as text. `api.models.fields_of` describes the same for the OpenAPI document."""
    return {
        name: format_time(value) if isinstance(value, datetime) else value
        for name, value in record._asdict().items()
    }
