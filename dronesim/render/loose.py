"""Pieces that change while a course is on show. They are kept in groups, so that a change costs one group."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dronesim.render.batches import Batches


class Loose:
    def __init__(self) -> None:
        self.groups: dict[Hashable, Batches] = {}
        self.unshadowed: dict[Hashable, Batches] = {}
        self.stale_cascades: list[int] = []  # Of the shadows. The first is drawn again with the next frame.

    def refresh_shadows(self) -> None:
        self.stale_cascades += [n for n in (1, 0, 2) if n not in self.stale_cascades]
