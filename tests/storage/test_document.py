import re
from enum import StrEnum
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Meta, Struct

from dronesim.storage.document import NewerFormatError, read_document, write_document
from dronesim.storage.errors import InputError


class Kind(StrEnum):
    GATE = "gate"
    FLAG = "flag"


class Item(Struct, frozen=True):
    id: str
    kind: Kind = Kind.GATE
    size: Annotated[float, Meta(gt=0)] | None = None


class Sheet(Struct, frozen=True):
    items: tuple[Item, ...] = ()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.toml"


_SIZES = st.none() | st.floats(1e-9, 1e9)


@given(st.lists(st.builds(Item, st.text(), st.sampled_from(Kind), _SIZES), max_size=4))
def test_what_is_written_is_read_back(path, items):
    write_document(path, Sheet(tuple(items)), 1)
    assert read_document(path, Sheet, 1) == Sheet(tuple(items))
    assert list(path.parent.iterdir()) == [path]


def test_keys_and_fixed_words_may_be_in_any_case(path):
    path.write_text('Format = 1\n[[ITEMS]]\nId = "Top"\nkind = " Flag"\nsize = 2', encoding="utf-16", newline="\r\n")
    assert read_document(path, Sheet, 1) == Sheet((Item("Top", Kind.FLAG, 2.0),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("format =\u00a01", "line 1, column 9: not valid TOML: Invalid value; retype the no-break space"),
        ("format = 1\nitems = [{id = \u201ca\u201d}]", "retype the left double quotation mark"),
        ("items = []", "format: must be a version number"),
        ("format = true", "format: must be a version number"),
        ("format = 1\nitems = [", "not valid TOML"),
        ("format = 1\nitmes = []", "unknown key 'itmes'; did you mean 'items'?"),
        ("format = 1\nitems = []\nItems = []", "the key 'items' appears twice"),
        (
            'format = 1\nitems = [{id = "a", kind = "gaet"}]',
            "items 'a', kind: 'gaet' is not known; did you mean 'gate'?",
        ),
        ('format = 1\nitems = [{id = "a", size = nan}]', "items 'a', size: nan is not a finite number"),
        ('format = 1\nitems = [{id = "a", size = "2"}]', "items 'a', size: expected a number, got text"),
        ('format = 1\nitems = [{id = "a", size = 0}]', "items 'a', size: expected a number > 0"),
        ('format = 1\nitems = [{id = "a"}, {}]', "items item 2: missing key 'id'"),
        ('format = 1\nitems = [{id = "a", size = 1' + "0" * 400 + "}]", "items 'a', size"),
        ("format = 1\nitems = " + "[" * 5000 + "]" * 5000, "nested deeper"),
        ("format = 1\n" + "a." * 5000 + "a = 1", "nested deeper"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals_name_the_place_and_the_cause(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=f"sheet.toml: .*{re.escape(message)}"):
        read_document(path, Sheet, 1)


def test_a_later_format_is_told_from_damage(path):
    path.write_text("format = 2\nnew = 1")
    with pytest.raises(NewerFormatError):
        read_document(path, Sheet, 1)


def test_saving_never_overwrites_what_it_could_not_read(path):
    for text in ("[broken", "format = 2"):
        path.write_text(text)
        write_document(path, Sheet(), 1)
    assert [aside.read_text() for aside in sorted(path.parent.glob("*.damaged-*"))] == ["[broken", "format = 2"]
    assert read_document(path, Sheet, 1) == Sheet()
