import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.storage.errors import InputError
from dronesim.storage.text import MIB, read_text
from dronesim.storage.warning import InputWarning

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LINES = st.lists(st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1, max_size=4), max_size=3)


@given(LINES, st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]))
def test_every_encoding_and_line_end_gives_the_same_text(tmp_path, lines, encoding, line_end):
    lines = ["a first line in plain letters, as all our formats have", *lines]
    (tmp_path / "f").write_bytes(line_end.join(lines).encode(encoding))
    assert read_text(tmp_path / "f", MIB) == "\n".join(lines)


@pytest.mark.parametrize(
    "text", ["# ™\nformat = 1\nbots = 5\n", "name\tx\n½\t2\n€\t64\n", "# coding: cp1252\nZürich", ""]
)
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_unicode_files_are_read_without_a_warning(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    with warnings.catch_warnings(action="error"):
        assert read_text(tmp_path / "f", MIB) == text


@pytest.mark.parametrize(
    ("content", "text", "page"),
    [
        ("Zürich 25°\x1a".encode("cp1252"), "Zürich 25°", "Windows-1252"),
        ('name = "Åre"\r\n'.encode("cp1252"), 'name = "Åre"\n', "Windows-1252"),
        ("name;x\nСтарт;0".encode("cp1251"), "name;x\nÑòàðò;0", "Windows-1252"),  # noqa: RUF001
        ("Zürich".encode("utf-8-sig") + b" \xe9", "ZÃ¼rich é", "Windows-1252"),
        (b"gar\x8don", "gar\x8don", "Latin-1"),
    ],
)
def test_a_file_that_is_not_unicode_says_how_it_was_read(tmp_path, content, text, page):
    (tmp_path / "f").write_bytes(content)
    with pytest.warns(InputWarning, match=f"f: is not UTF-8, so it was read as {page}"):
        assert read_text(tmp_path / "f", MIB) == text


@pytest.mark.filterwarnings("ignore::dronesim.storage.warning.InputWarning")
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
    [(b"x" * 101, "larger than"), (b"text\0more", "not a text file"), ("cut".encode("utf-16")[:-1], "damaged")],
)
def test_refusals(tmp_path, content, cause):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "f", 100)


@pytest.mark.parametrize("name", ["absent", "", "nul\0", "x" * 5000], ids=len)
def test_what_cannot_be_opened_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_text(tmp_path / name, MIB)
