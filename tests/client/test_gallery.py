"""The gallery itself is too slow for the suite: `python -m tools.gallery`. This shows that its checks can fail."""

from dronesim.client.ui import MenuScreen, Rect
from tools.gallery_camera import Proofreader


class Careless(MenuScreen):
    def build(self, ui, area):
        ui.label(Rect(100, 200, 300, 30), "This fits")
        ui.label(Rect(100, 300, 60, 30), "This is far too long")
        ui.paragraph(Rect(100, 400, 200, 25), "One line has no room for all of these words")
        ui.canvas.text((1190, 200), "Astray", 20)
        ui.canvas.text((120, 215), "Squatter", 20)


def test_text_that_is_cut_short_astray_or_overwritten_is_found(menus, monkeypatch):
    reader = Proofreader(monkeypatch)
    menus.open(Careless(menus.app))
    label, paragraph, *rest = reader.take_faults()
    assert label == "cut short: 'This is far too long'"
    assert paragraph.startswith("cut short: 'One line")
    assert rest == ["outside the window: 'Astray'", "'This fits' runs into 'Squatter'"]

    menus.top.leave()
    menus.open(MenuScreen(menus.app))
    assert not reader.take_faults()
