import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.storage.errors import InputError
from dronesim.storage.headings import Column
from dronesim.storage.table import read_table
from dronesim.storage.text import MIB


@pytest.fixture
def numbers(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        table = read_table(tmp_path / "t.csv", ["t", "roll"], MIB)
        return [(table.number(row, "t"), table.number(row, "roll")) for row in table.rows]

    return read


_NUMBERS = st.floats(-1e6, 1e6).map(lambda value: round(value, 3))


@given(
    st.lists(st.tuples(_NUMBERS, _NUMBERS), max_size=5), st.sampled_from(",;\t|"), st.sampled_from(".,"), st.booleans()
)
def test_any_locales_spreadsheet_gives_the_same_numbers(numbers, rows, delimiter, mark, titled):
    rows = [(0.5, -0.25), *rows]
    stream = io.StringIO()
    cells = [[str(value).replace(".", mark) for value in row] for row in rows]
    csv.writer(stream, delimiter=delimiter).writerows(
        [["My flight", ""], []] * titled + [[" T", "Roll "], *cells, ["", ""]]
    )
    assert numbers(stream.getvalue()) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("roll,note,t\n2,x,1", (1, 2)),
        ("# t,roll\n# a comment\n1,\u22122e-1,,", (1, -0.2)),
        ("sep=;\nt;roll\n1,300;2", (1.3, 2)),
        ("t;roll\n1.300;0,5", (1300, 0.5)),
        ('t,roll\n"1,300",0.5', (1300, 0.5)),
        ("t;roll\n1\u00a0300,5;2", (1300.5, 2)),
    ],
)
def test_spellings(numbers, text, expected):
    assert numbers(text) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("t,yaw\n1,2", "row 1: the header has no column named roll"),
        ("t,roll,t\n1,2,3", "appears twice"),
        ("t,roll\n0,5,0,25", "row 2: has 4 cells under 2 columns; decimal commas"),
        ("t,roll\n\n1", "row 3, column roll: is empty"),
        ("t,roll\n1,nan", "'nan' is not a number"),
        ("t,roll\n1,1e999", "is not a number"),
        ("t,roll\n1,1_0", "is not a number"),
        ('t,roll\n"1,300",2', "ambiguous"),
        ('t,roll\n1,"' + "9" * 200_000, "row 2"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_place(numbers, text, message):
    with pytest.raises(InputError, match=message):
        numbers(text)


def spelt(hundredths, mark, group):
    figures = f"{hundredths / 100:,.2f}".removesuffix(".00")
    return figures.translate({ord(","): group, ord("."): mark})


_GROUPINGS = [(".", ","), (",", "."), (",", "\u00a0"), (",", " "), (".", "'"), (".", ""), (",", "")]
_HUNDREDTHS = st.integers(-(10**7), 10**7).map(lambda n: 100 * n) | st.integers(-(10**9), 10**9)


@settings(max_examples=200)
@given(st.lists(_HUNDREDTHS, min_size=1, max_size=4), st.sampled_from(",;\t|"), st.sampled_from(_GROUPINGS))
def test_grouped_thousands_are_read_rightly_or_called_ambiguous(tmp_path, values, delimiter, grouping):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([["x", "y"], *([spelt(n, *grouping), 0] for n in values)])
    (tmp_path / "t.csv").write_bytes(stream.getvalue().encode())
    table = read_table(tmp_path / "t.csv", ["x", "y"], MIB, {"x": Column(units={"mm": 0.001})})
    try:
        read, refusal = [table.number(row, "x", assumed=0.001) for row in table.rows], ""
    except InputError as error:
        read, refusal = [], error.cause
    if refusal:
        assert "ambiguous" in refusal
        assert all(n % 100 == 0 and abs(n) < 10**8 for n in values)  # No other number showed the mark.
    else:
        assert read == pytest.approx([n / 100_000 for n in values])
        in_bulk = table.numbers(table.rows, "x", [row.cells[0] for row in table.rows])
        assert in_bulk == pytest.approx([n / 100 for n in values])


@pytest.mark.filterwarnings("ignore::dronesim.storage.warning.InputWarning")
@given(st.text('t,;roll"\n\t 1.e-#', max_size=30), st.sampled_from(["", "t,roll\n", "t;roll\n"]))
def test_any_text_is_read_or_refused(numbers, text, header):
    try:
        rows = numbers(header + text)
    except InputError:
        return
    assert all(abs(value) < float("inf") for row in rows for value in row)
