"""Rectangles, and the ways to divide them."""

from dataclasses import dataclass

from dronesim.client.shell.canvas import Point

ROW, GAP = 42.0, 8.0


@dataclass(slots=True)
class Rect:
    """A rectangle for layout. Only the `cut_` methods change it: they take off a strip and its gap, and return it."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def at(self) -> Point:
        return self.x, self.y

    @property
    def size(self) -> Point:
        return self.width, self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def within(self, other: "Rect") -> "Rect":
        """The part that both cover; it may have no area."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Rect(x, y, max(min(self.right, other.right) - x, 0), max(min(self.bottom, other.bottom) - y, 0))

    def inset(self, x: float = 0, y: float | None = None) -> "Rect":
        y = x if y is None else y
        return Rect(self.x + x, self.y + y, self.width - 2 * x, self.height - 2 * y)

    def centred(self, width: float, height: float) -> "Rect":
        return self.inset((self.width - width) / 2, (self.height - height) / 2)

    def cut_top(self, height: float = ROW, gap: float = GAP) -> "Rect":
        strip = Rect(self.x, self.y, self.width, height)
        self.y, self.height = self.y + height + gap, self.height - height - gap
        return strip

    def cut_bottom(self, height: float = ROW, gap: float = GAP) -> "Rect":
        strip = Rect(self.x, self.bottom - height, self.width, height)
        self.height -= height + gap
        return strip

    def cut_left(self, width: float, gap: float = GAP) -> "Rect":
        strip = Rect(self.x, self.y, width, self.height)
        self.x, self.width = self.x + width + gap, self.width - width - gap
        return strip

    def cut_right(self, width: float, gap: float = GAP) -> "Rect":
        strip = Rect(self.right - width, self.y, width, self.height)
        self.width -= width + gap
        return strip

    def columns(self, *shares: float, gap: float = 2 * GAP) -> list["Rect"]:
        rest, unit = self.inset(), (self.width - gap * (len(shares) - 1)) / sum(shares)
        return [rest.cut_left(unit * share, gap) for share in shares]

    def rows(self, *shares: float, gap: float = GAP) -> list["Rect"]:
        rest, unit = self.inset(), (self.height - gap * (len(shares) - 1)) / sum(shares)
        return [rest.cut_top(unit * share, gap) for share in shares]
