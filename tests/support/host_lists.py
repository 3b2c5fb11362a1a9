"""Reads a host list from text or bytes."""

import io

import pytest

from domainproof.domains.importing.entries import HostRow, PassedOver
from domainproof.domains.importing.host_list import read_host_list
from domainproof.errors import InvalidInputError


def read_all(content, **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return list(read_host_list(file, **options))


def read(content, **options):
    return [row for row in read_all(content, **options) if isinstance(row, HostRow)]


def found(content, **options):
    """The hosts, with the line number in place of each bad entry."""
    return [row.host or row.line for row in read(content, **options)]


def passed_over(content, **options):
    return {row.line: row.reason for row in read_all(content, **options) if isinstance(row, PassedOver)}


def refusal(content, **options):
    with pytest.raises(InvalidInputError) as caught:
        read(content, **options)
    return caught.value.message
