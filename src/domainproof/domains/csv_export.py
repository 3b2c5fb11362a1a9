"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet set to another separator also starts a cell after a semicolon, a tab or a line break.
_FORMULA_START = re.compile(
    r"""(?:^|(?<=[;\t\r\n]))(?=(?>(?:"|[^\S\t\r\n])*)[-=+@\uff0d\uff1d\uff0b\uff20])"""
)


def csv_line(cells: Iterable[str | None]) -> str:
    """Return one RFC 4180 row with its CRLF. An apostrophe goes before whatever could start a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(_FORMULA_START.sub("'", cell or "") for cell in cells)
    return line.getvalue()
