import pytest

from dronesim.render import texture_cache
from dronesim.render.texture_cache import cached_texels


@pytest.fixture
def painter(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def paint(shade):
        paint.calls.append(shade)
        return bytes([shade]) * 100

    paint.calls = []
    return cached_texels(paint)


def test_each_texture_is_painted_once(painter):
    assert [painter(shade) for shade in (1, 2, 1, 2)] == [b"\1" * 100, b"\2" * 100] * 2
    assert painter.calls == [1, 2]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda kept: kept[:50], lambda kept: kept[:-1] + b"x"])
def test_a_damaged_file_is_painted_again(painter, tmp_path, damage):
    painter(1)
    (path,) = tmp_path.rglob("paint-1")
    path.write_bytes(damage(path.read_bytes()))
    assert painter(1) == painter(1) == b"\1" * 100
    assert painter.calls == [1, 1]


def test_changed_code_paints_again(painter, monkeypatch):
    painter(1)
    monkeypatch.setattr(texture_cache, "_painters", lambda: b"another release")
    painter(1)
    assert painter.calls == [1, 1]


def test_a_cache_that_cannot_be_written_is_done_without(painter, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert painter(1) == painter(1) == b"\1" * 100
