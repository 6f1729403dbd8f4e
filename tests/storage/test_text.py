import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.storage.errors import InputError
from dronesim.storage.text import MIB, read_text

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LINES = st.lists(st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1, max_size=4), max_size=3)


@given(LINES, st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]))
def test_every_encoding_and_line_end_gives_the_same_text(tmp_path, lines, encoding, line_end):
    lines = ["a first line in plain letters, as all our formats have", *lines]
    (tmp_path / "f").write_bytes(line_end.join(lines).encode(encoding))
    assert read_text(tmp_path / "f", MIB) == "\n".join(lines)


def test_the_windows_code_page_is_the_fallback(tmp_path):
    (tmp_path / "f").write_bytes("Zürich 25°\x1a".encode("cp1252"))
    assert read_text(tmp_path / "f", MIB) == "Zürich 25°"


@given(st.binary(max_size=40))
def test_any_bytes_are_text_or_refused(tmp_path, content):
    (tmp_path / "f").write_bytes(content)
    try:
        text = read_text(tmp_path / "f", MIB)
    except InputError:
        return
    assert not {"\r", "\0"} & set(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"x" * 101, "larger than"), (b"text\0more", "not a text file"), (b"\xff\xfea", "not valid UTF-16")],
)
def test_refusals(tmp_path, content, cause):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "f", 100)


@pytest.mark.parametrize("name", ["absent", "", "nul\0", "x" * 5000], ids=len)
def test_what_cannot_be_opened_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_text(tmp_path / name, MIB)
