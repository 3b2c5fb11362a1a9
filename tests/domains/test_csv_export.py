import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof.domains.csv_export import csv_line


def test_cells_are_quoted_where_needed():
    assert csv_line(["a.test", None, 'saw "x", not y', "k=v"]) == 'a.test,,"saw ""x"", not y",k=v\r\n'


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "＝1"])
def test_a_formula_becomes_text(formula):
    assert csv_line([formula]) == f"'{formula}\r\n"


@given(st.lists(st.text('=+-@a ";,\t\r\n'), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_under_any_separator(cells, separator):
    line = csv_line(cells)
    assert [cell.replace("'", "") for cell in next(csv.reader([line]))] == cells
    if separator != ",":
        line = csv_line(["host", *(cell.replace(",", "") for cell in cells)])
    for row in csv.reader(io.StringIO(line, newline=""), delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)
