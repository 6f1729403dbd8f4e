import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim import InputError, Sticks
from dronesim.replay.stick_file import read_sticks

HEADER = "t,roll,pitch,yaw,throttle\n"
STICK = st.floats(-1, 1)


@given(st.lists(st.builds(Sticks, STICK, STICK, STICK, STICK), min_size=1, max_size=5), st.booleans())
def test_sticks_come_back_as_written_in_either_locale(tmp_path, moves, german):
    text = HEADER + "".join(f"{n * 1.125},{s.roll},{s.pitch},{s.yaw},{s.throttle}\n" for n, s in enumerate(moves))
    text = "My flight\n\n" + text.replace(",", ";").replace(".", ",").title() if german else text
    (tmp_path / "s.csv").write_text(text, encoding="utf-16" if german else "utf-8")
    assert read_sticks(tmp_path / "s.csv") == [(n * 1125, sticks) for n, sticks in enumerate(moves)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "has no rows"),
        ("0,0,0,0,1500\n", "row 2, column throttle: 1500 is not between 0 and 1"),
        ("1,0,0,0,0\n0.5,0,0,0,0\n", "row 3, column t: 0.5 is before"),
        ("0,nan,0,0,0\n", "row 2, column roll"),
        ("#N/A,0,0,0,0\n", "row 2, column t"),
        ("1e9,0,0,0,0\n", "row 2, column t"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, message):
    (tmp_path / "s.csv").write_text(HEADER + rows)
    with pytest.raises(InputError, match=f"s.csv: {message}"):
        read_sticks(tmp_path / "s.csv")
