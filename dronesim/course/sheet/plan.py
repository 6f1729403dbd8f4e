"""The course from above, on a grid, with the dimensions of the ground that it takes."""

import math
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from dronesim.course.objects import ROUTE_KINDS, Kind
from dronesim.course.openings import openings_of
from dronesim.course.pieces import Pieces, Shape, extents
from dronesim.course.sheet.paper import ACCENT, GREY, INK, RULE, WHITE, Box, Paper, text_width
from dronesim.course.sheet.schedule import Entry, Schedule
from dronesim.course.solids import Floats
from dronesim.course.survey import plan_curve

LINE, WATER, SITE, SITE_EDGE, PROP, GRID, GO = (
    "#6f9fd8",
    "#e2eff8",
    "#f0f0ec",
    "#dcdcd5",
    "#d5d8dd",
    "#e1e4e9",
    "#1b7f3b",
)
MOST_PIECES, MOST_LABELS = 6000, 250
_BORDER = (12.0, 9.0, 10.0, 6.0)  # mm around the grid, for its figures.
_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_RIM = np.array([(math.cos(n * math.tau / 16), math.sin(n * math.tau / 16), z) for n in range(16) for z in (-1, 1)])


class Plan:
    def __init__(self, schedule: Schedule, room: Box) -> None:
        """It takes as little of the room's height as it needs: see `bottom`."""
        self._schedule, self._course = schedule, schedule.course
        left, top, right, bottom = np.add(room, np.multiply(_BORDER, (1, 1, -1, -1)))
        self._scale = float(min((right - left, bottom - top) / schedule.size))  # mm of paper to a metre.
        wide, tall = schedule.size * self._scale
        self._box = (left + right - wide) / 2, top, (left + right + wide) / 2, top + tall
        self.bottom = self._box[3] + _BORDER[3]
        self._busy = [np.zeros((0, 2))]  # Spots on the paper that a label should not cover.

    def draw(self, paper: Paper) -> None:
        """First on the page: it wipes what spills over its edge."""
        self._water(paper)
        pieces, own = self._course.pieces, len(self._course.track.objects)
        self._footprints(paper, self._in_the_way(pieces[pieces["owner"] >= own]), SITE, SITE_EDGE)
        self._grid(paper)
        props = np.array([placed.kind not in ROUTE_KINDS for placed in self._course.objects], bool)
        self._footprints(paper, pieces[(pieces["owner"] < own) & props[pieces["owner"]]], PROP, GREY)
        paper.wipe_around(self._box)
        self._dimensions(paper)
        self._route(paper)
        for entry in reversed(self._schedule.entries):
            self._symbol(paper, entry)
        taken: list[Box] = []
        busy = np.vstack(self._busy)
        for entry in self._schedule.entries[:MOST_LABELS]:
            taken.append(self._label(paper, entry, busy, taken))

    def _at(self, world: ArrayLike) -> Floats:
        from_corner = np.asarray(world)[..., :2] - self._schedule.corner
        return np.asarray(from_corner * (self._scale, -self._scale) + (self._box[0], self._box[3]))

    def _water(self, paper: Paper) -> None:
        if (level := self._course.map.ground.water_level) is None:
            return
        (x, y), (wide, tall), count = self._schedule.corner, self._schedule.size, 600
        xs, ys = np.linspace(x, x + wide, count), np.linspace(y, y + tall, count)
        wet = np.pad(self._course.terrain.height(*np.meshgrid(xs[:-1], ys[:-1])) < level, ((0, 0), (1, 1)))
        for row, edges in enumerate(np.diff(wet, axis=1)):
            for first, last in np.flatnonzero(edges).reshape(-1, 2):
                (left, top), (right, bottom) = self._at([(xs[first], ys[row + 1]), (xs[last], ys[row])])
                paper.box((left, top, right, bottom), WATER)

    def _in_the_way(self, pieces: Pieces) -> Pieces:
        """Of the map: not floors or paint, nor roofs and treetops above the course."""
        lows, highs = extents(pieces)
        ground = self._course.terrain.height(pieces["position"][:, 0], pieces["position"][:, 1])
        ceiling = max((entry.rise for entry in self._schedule.entries), default=0) + 1
        low = (highs[:, 2] > ground + 0.15) & (lows[:, 2] < ground + min(ceiling, 3.0))
        return np.asarray(pieces[pieces["solid"] & low])

    def _footprints(self, paper: Paper, pieces: Pieces, fill: str, edge: str) -> None:
        (lows, highs), corner = extents(pieces), self._schedule.corner
        seen = ((highs[:, :2] > corner) & (lows[:, :2] < corner + self._schedule.size)).all(axis=1)
        areas = (highs - lows)[seen, :2].prod(axis=1)
        for piece in pieces[seen][np.argsort(-areas, kind="stable")[:MOST_PIECES]]:
            if piece["shape"] == Shape.SPHERE:
                paper.disc(self._at(piece["position"]), piece["half"][0] * self._scale, fill, edge, 0.12)
                continue
            local = _CORNERS if piece["shape"] == Shape.BOX else _RIM
            points = self._at(piece["position"] + (local * piece["half"]) @ piece["axes"].T)
            paper.shape(points[ConvexHull(points, qhull_options="QJ").vertices], fill, edge, 0.12)

    def _grid(self, paper: Paper) -> None:
        left, top, right, bottom = self._box
        pitch = self._schedule.step * self._schedule.unit * self._scale
        for x in np.arange(left, right, pitch):
            paper.line([(x, top), (x, bottom)], GRID, 0.12)
        for y in np.arange(top, bottom, pitch):
            paper.line([(left, y), (right, y)], GRID, 0.12)

    def _dimensions(self, paper: Paper) -> None:
        (left, top, right, bottom), schedule = self._box, self._schedule
        pitch = schedule.step * schedule.unit * self._scale
        paper.box(self._box, None, GREY, 0.25)
        for n in range(1, round((right - left) / pitch)):
            paper.text((left + n * pitch, bottom + 2.4), f"{n * schedule.step:g}", 2.4, GREY, "mm")
        for n in range(1, round((bottom - top) / pitch)):
            paper.text((left - 1.2, bottom - n * pitch), f"{n * schedule.step:g}", 2.4, GREY, "rm")
        for name, corner in zip("ABCD", ((left, bottom), (right, bottom), (right, top), (left, top)), strict=True):
            paper.disc(corner, 2.1, WHITE, INK, 0.3)
            paper.text(corner, name, 2.7, INK, "mm", bold=True)
        spans = (((left, top - 5.5), (right, top - 5.5)), ((right + 6.5, top), (right + 6.5, bottom)))
        for ends, metres, tick in zip(np.array(spans), schedule.size, np.array([(0, 2), (2, 0)]), strict=True):
            (x, y), text = ends.mean(axis=0), schedule.short(metres)
            for end in ends:
                paper.arrow((x, y), end, INK, 0.2, 2)
                paper.line([end - tick, end + tick], INK, 0.2)
            half = text_width(text, 3.2, True) / 2 + 1
            paper.box(
                (x - half + 1, y - 2.2, x + half - 1, y + 2.2) if tick[0] else (x - half, y - 2, x + half, y + 2), WHITE
            )
            paper.text((x, y), text, 3.2, INK, "mm", bold=True)

    def _route(self, paper: Paper) -> None:
        if not (route := self._course.route):
            return
        stops = [*route, *route[: self._course.track.circuit]]
        places, ways = np.array([each.aim[:2] for each in stops]), np.array([each.normal[:2] for each in stops])
        line = self._at(plan_curve(places, ways, 20_000, 40))
        line = line.clip(np.subtract(self._box[:2], 4), np.add(self._box[2:], 4))
        paper.line(line, LINE, 0.45)
        self._busy.append(line[:: 1 + len(line) // 2000])
        for leg in line[:-1].reshape(len(stops) - 1, -1, 2):
            if math.dist(leg[0], leg[-1]) > 14 and len(leg) > 2:
                middle, way = leg[len(leg) // 2], leg[len(leg) // 2 + 1] - leg[len(leg) // 2 - 1]
                paper.arrow(middle - 1e-3 * way, middle + 1.2 * way / max(math.hypot(*way), 1e-9), LINE, 0.45, 2.4)
        start, first = self._at(self._course.pad), line[0]
        dashes = np.linspace(start, first, 2 * max(round(math.dist(start, first) / 2.4), 1))
        for dash in dashes.reshape(-1, 2, 2):
            paper.line(dash, LINE, 0.35)

    def _symbol(self, paper: Paper, entry: Entry) -> None:
        """To scale, but never too small to see. The arrow is the way it is first flown."""
        at, placed, turn = self._at(entry.place + self._schedule.corner), entry.placed, math.radians(entry.bearing)
        way, left = np.array([math.sin(turn), -math.cos(turn)]), np.array([-math.cos(turn), -math.sin(turn)])
        color, half = INK if entry.flown else GREY, 2.0
        if placed is None:
            paper.shape([at + 2.6 * way, at - 1.6 * way + 2 * left, at - 0.6 * way, at - 1.6 * way - 2 * left], GO)
        elif placed.kind is Kind.FLAG:
            paper.shape(
                [at + np.array(step) for step in ((0, -3.6), (2.6, -2.7), (0, -1.8))],
                ACCENT if entry.flown else RULE,
                color,
            )
            paper.line([at, at - (0, 3.6)], color, 0.3)
            paper.disc(at, 0.6, color)
        elif placed.kind is Kind.WAYPOINT:
            paper.shape([at + 1.3 * each for each in (way, left, -way, -left)], WHITE, color, 0.25)
        elif placed.kind in ROUTE_KINDS:
            half = max(placed.dimensions[0] * self._scale / 2, 2.0)
            opening = next(iter(openings_of(placed)), None)
            if opening and abs(opening.normal[2]) > 0.4:  # Laid over, so it shows its opening.
                deep = max(opening.height * self._scale / 2, 1.7) * abs(opening.normal[2])
                frame = [at + a * half * left + b * deep * way for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
                paper.shape(frame, WHITE, color, 0.6)
            else:
                for shift in (-0.45, 0.45) if placed.kind is Kind.LADDER else (0.0,):
                    thick = 0.5 if shift or placed.kind is Kind.HURDLE else 0.9
                    paper.line([at + half * left + shift * way, at - half * left + shift * way], color, thick)
            if entry.flown:
                paper.arrow(at - 2 * way, at + 4 * way, ACCENT, 0.4, 2)
        elif min(placed.dimensions[:2]) * self._scale < 1:
            paper.disc(at, 0.55, GREY)
        self._busy += [np.linspace(at - half * left, at + half * left, 12), np.linspace(at - 2 * way, at + 4 * way, 12)]

    def _label(self, paper: Paper, entry: Entry, busy: Floats, taken: list[Box]) -> Box:
        """In the freest spot near its object, with a leader."""
        at, prop = self._at(entry.place + self._schedule.corner), entry.placed is not None and not entry.flown
        size, text = 2.5 if prop else 2.9, entry.label if entry.placed else "START"
        half = np.array([max(text_width(text, size, True) / 2 + 1, 1.6 if prop else 2.3), 1.6 if prop else 2.3])
        turns = np.arange(16) * math.tau / 16
        rounds = np.column_stack([np.cos(turns), np.sin(turns)])
        spots = np.vstack([at + rounds * (half + gap) for gap in ((1, 3, 6) if prop else (3, 5, 8, 12))])
        near = busy[(np.abs(busy - at) < 16 + 2 * half).all(axis=1)]
        costs = (np.abs(near - spots[:, None]) < half + 0.7).all(axis=2).sum(axis=1) + 0.5 * np.hypot(*(spots - at).T)
        boxes = np.reshape(taken, (-1, 4))
        over = (spots[:, None] + half + 0.4 > boxes[:, :2]) & (spots[:, None] - half - 0.4 < boxes[:, 2:])
        costs += 100 * over.all(axis=2).sum(axis=1)
        costs += 30 * ((spots - half < self._box[:2]) | (spots + half > self._box[2:])).any(axis=1)
        spot = spots[costs.argmin()]
        box = (spot[0] - half[0], spot[1] - half[1], spot[0] + half[0], spot[1] + half[1])
        paper.line([at, spot], GREY, 0.15)
        paper.box(box, WHITE if prop else INK if entry.placed else GO, GREY if prop else None, 0.15, half[1] - 0.1)
        paper.text(spot, text, size, GREY if prop else WHITE, "mm", bold=True)
        return box
