"""An Excel workbook's first sheet, as the lines of a tab-separated table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable
from typing import NamedTuple

from domainproof.domains.importing.rows import Line
from domainproof.errors import InvalidInputError, TooLargeError

MAX_UNPACKED_BYTES = 50 << 20
MAX_CELLS = 3_000_000
MAX_CHARACTERS = 50_000_000
_ADVICE = "Save or export it as CSV."


class Sheet(NamedTuple):
    lines: list[Line]
    other_sheets: list[str]


def read_sheet(content: bytes) -> Sheet:
    """Read the first visible sheet. A formula gives its saved result. Raises InvalidInputError."""
    import openpyxl  # slow to import, and most files are text

    try:
        _check_unpacked_size(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            sheet = next(sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            # Some programs declare too small a range, which would cut rows off.
            sheet.reset_dimensions()
            lines = _lines(sheet.iter_rows(values_only=True))
    except InvalidInputError:
        raise
    except Exception:  # openpyxl has no error class for a damaged file
        raise InvalidInputError(
            f"The file is a zip archive, but not an Excel (.xlsx) workbook that can be read. {_ADVICE}"
        ) from None
    return Sheet(lines, [other.title for other in book.worksheets if other is not sheet])


def _check_unpacked_size(content: bytes) -> None:
    """zipfile never gives more of a member than its declared size."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    # It unpacks bzip2 and LZMA without a bound first, and Excel uses neither.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise zipfile.BadZipFile
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB. {_ADVICE}")


def _lines(rows: Iterable[tuple[object, ...]]) -> list[Line]:
    lines = [(0, "sep=\t")]
    cells = characters = 0
    # A small file can name a far-off cell, or repeat one long text in every cell.
    for number, values in enumerate(rows, 1):
        cells += len(values) or 1
        characters += sum(len(value) for value in values if isinstance(value, str))
        if cells > MAX_CELLS or characters > MAX_CHARACTERS:
            raise TooLargeError(
                f"The sheet has more than {MAX_CELLS:,} cells or {MAX_CHARACTERS:,} characters. {_ADVICE}"
            )
        if any(values):
            text = io.StringIO()
            csv.writer(text, "excel-tab").writerow(values)
            lines.append((number, text.getvalue().removesuffix("\r\n")))
    return lines
