"""The lower corners: the battery and what drains it, speed, height and the time that frames take."""

from collections.abc import Sequence

from dronesim.client.osd.figures import SPEED_UNITS, length_text
from dronesim.client.osd.layout import GAP, GAUGE_HEIGHT, GAUGE_WIDTH, MARGIN, PADDING, ROUNDING
from dronesim.client.shell.canvas import RIGHT, Canvas, Point
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, PANEL, WHITE, Face, faded
from dronesim.course.terrain import ground_under
from dronesim.flight.jit import interpreted
from dronesim.game.flight import Flight
from dronesim.profile.settings import Readouts, Units

LOW_CELL_VOLTS, EMPTY_CELL_VOLTS = 3.5, 3.3  # Betaflight's warning and minimum.
SMOOTHING = 0.3  # s: slow enough to read.
ROW_HEIGHT = 22

_ground_under = interpreted(ground_under)  # As plain Python: for one point it beats numpy, and compiles nothing.


class PowerGauges:
    def __init__(self, flight: Flight) -> None:
        self._flight = flight
        self._volts, self._amps = flight.state.volts, flight.state.amps

    def advance(self, seconds: float) -> None:
        state, share = self._flight.state, min(seconds / SMOOTHING, 1.0)
        self._volts += (state.volts - self._volts) * share
        self._amps += (state.amps - self._amps) * share

    def draw(self, canvas: Canvas, shown: Readouts, throttle: float) -> None:
        bottom = canvas.height - MARGIN
        if shown.battery:
            cell, left = self._volts / self._flight.drone.battery.cells, max(1 - self._flight.state.charge_used, 0.0)
            canvas.keep(_draw_battery, round(self._volts, 1), round(cell, 2), min(round(left, 2), 1.0))
            bottom -= GAUGE_HEIGHT + GAP
        draw_rows(canvas, (MARGIN, bottom), self._rows(shown, throttle))

    def _rows(self, shown: Readouts, throttle: float) -> list[tuple[str, str]]:
        capacity, rows = self._flight.drone.battery.capacity_mah, []
        if shown.throttle:
            rows.append(("THROTTLE", f"{throttle:.0%}"))
        if shown.current:
            rows.append(("CURRENT", f"{self._amps:z.{int(self._amps < 10)}f} A"))
        if shown.capacity and capacity:
            rows.append(("USED", f"{self._flight.state.charge_used * capacity:z.0f} mAh"))
        return rows


def _draw_battery(canvas: Canvas, volts: float, cell: float, left: float) -> None:
    x, y = MARGIN, canvas.height - MARGIN - GAUGE_HEIGHT
    colour = BAD if cell < EMPTY_CELL_VOLTS else ACCENT if cell < LOW_CELL_VOLTS else WHITE
    canvas.box((x, y), (GAUGE_WIDTH, GAUGE_HEIGHT), PANEL, ROUNDING)
    width = canvas.text((x + 14, y + 26), f"{volts:.1f}", 38, colour, Face.DISPLAY)
    canvas.text((x + 20 + width, y + 32), "V", 17, MUTED)
    canvas.box((x + 14, y + 52), (52, 7), faded(WHITE, 0.22), 3)
    canvas.box((x + 14, y + 52), (52 * left, 7), GOOD if left > 0.3 else ACCENT if left > 0.15 else BAD, 3)
    canvas.text((x + 138, y + 55), f"{cell:.2f} /cell", 14, MUTED, align=RIGHT)


def height_above_ground(flight: Flight) -> float:
    """The height of the drone's underside above the ground. Roofs and obstacles do not count as ground."""
    x, y, z = flight.state.position.tolist()
    ground, _, _ = _ground_under(flight.course.terrain, x, y)
    return max(z - flight.drone.body.bottom - ground, 0.0)


def draw_speed(canvas: Canvas, flight: Flight, units: Units) -> None:
    (per_speed, speed_unit), height = SPEED_UNITS[units], length_text(height_above_ground(flight), units, 1)
    canvas.keep(_draw_speed, round(per_speed * flight.state.speed), speed_unit, height)


def _draw_speed(canvas: Canvas, speed: int, speed_unit: str, height: str) -> None:
    x, y = canvas.width - MARGIN - GAUGE_WIDTH, canvas.height - MARGIN - GAUGE_HEIGHT
    canvas.box((x, y), (GAUGE_WIDTH, GAUGE_HEIGHT), PANEL, ROUNDING)
    canvas.text((x + 90, y + 26), str(speed), 38, WHITE, Face.DISPLAY, RIGHT)
    canvas.text((x + 138, y + 32), speed_unit, 17, MUTED, align=RIGHT)
    canvas.text((x + 14, y + 55), "HEIGHT", 14, MUTED, Face.TEXT)
    canvas.text((x + 138, y + 55), height, 14, MUTED, align=RIGHT)


def draw_rows(canvas: Canvas, bottom_left: Point, rows: Sequence[tuple[str, str]]) -> None:
    """Draw a panel of titles and figures."""
    if not rows:
        return
    height = ROW_HEIGHT * len(rows) + 12
    x, y = bottom_left[0], bottom_left[1] - height
    canvas.box((x, y), (GAUGE_WIDTH, height), PANEL, ROUNDING)
    for row, (title, figure) in enumerate(rows):
        canvas.keep(_draw_row, x, y + 6 + ROW_HEIGHT * (row + 0.5), title, figure)


def _draw_row(canvas: Canvas, x: float, y: float, title: str, figure: str) -> None:
    canvas.text((x + PADDING, y), title, 14, MUTED, Face.TEXT)
    canvas.text((x + GAUGE_WIDTH - 12, y), figure, 17, align=RIGHT)


PERIOD = 0.5  # s between changes of the figures.


class FrameTime:
    def __init__(self) -> None:
        self.rows: tuple[tuple[str, str], ...] = ()
        self._frames, self._seconds, self._worst = 0, 0.0, 0.0

    def advance(self, seconds: float) -> None:
        self._frames, self._seconds, self._worst = self._frames + 1, self._seconds + seconds, max(self._worst, seconds)
        if self._seconds >= PERIOD:
            self.rows = (
                ("FPS", f"{self._frames / self._seconds:.0f}"),
                ("FRAME", f"{1000 * self._seconds / self._frames:.1f} ms"),
                ("WORST", f"{1000 * self._worst:.1f} ms"),
            )
            self._frames, self._seconds, self._worst = 0, 0.0, 0.0
