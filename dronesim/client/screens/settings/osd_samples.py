"""Made-up moments of a flight, which show each of the OSD's panels in the settings."""

from enum import StrEnum
from functools import cache

from dronesim.client.flight.arena.readouts import LEADERS_WIDTH, health_panel, kill_panel
from dronesim.client.flight.race_hud import lights_panel, order_panel
from dronesim.client.flight.recording import recording_message
from dronesim.client.osd import timing
from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.figures import SPEED_UNITS, length_text
from dronesim.client.osd.gauges import battery_panel, rows_panel, speed_panel, sticks_panel
from dronesim.client.osd.lesson import steps_panel
from dronesim.client.osd.messages import OsdMessage, add_call, add_hints, add_notices, add_prompt, message_panel
from dronesim.client.osd.minimap import Minimap
from dronesim.client.osd.prompts import status_panel
from dronesim.client.osd.tables import ListRow, figure_panel, list_panel
from dronesim.client.plan import FIRST_TRACK
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, RADIO_ICON, WHITE, Icon
from dronesim.controls.hints import Hint
from dronesim.controls.notices import Notices
from dronesim.course.track import Track, load_track
from dronesim.flight.sticks import Sticks
from dronesim.profile.settings import OsdElement, Readouts, Units

PILOTS = ("Kestrel", BAD), ("You", ACCENT), ("Swift", GOOD)


class Situation(StrEnum):
    FREE_FLIGHT = "Free flight"
    START = "A race's start"
    RACE = "A race"
    LESSON = "A lesson"
    ARENA = "The arena"


def add_sample(panels: Arrangement, situation: Situation, shown: Readouts, units: Units) -> None:
    """Add the panels that the situation has, as far as they are switched on."""
    _add_gauges(panels, shown, units)
    if situation in (Situation.FREE_FLIGHT, Situation.START, Situation.RACE):
        _add_timing(panels, shown)
    match situation:
        case Situation.FREE_FLIGHT:
            ghost = ListRow("Your best", "−0.21", GOOD, swatch=GOOD, icon=Icon.GHOST)
            panels.add(OsdElement.GHOSTS, list_panel, "AT GATE 4", (ghost,), 130)
            if shown.hints:
                add_hints(panels, [Hint(("R",), "Restart"), Hint(("E",), "Respawn"), Hint(("Esc",), "Pause")])
        case Situation.START:
            _add_order(panels)
            panels.add(OsdElement.START_LIGHTS, lights_panel, 2, False, "First to 3 laps")
            add_prompt(panels, Hint(("Space",), "Arm the motors"))
        case Situation.RACE:
            _add_order(panels)
            panels.add(OsdElement.TIME_LEFT, figure_panel, "TIME LEFT", "1:12")
            panels.add(OsdElement.RECORDING, message_panel, recording_message(12))
            add_call(panels, OsdMessage("FINAL LAP", ACCENT, size=24))
            notices = Notices()
            notices.post("Camera tilt 35°")
            add_notices(panels, notices)
        case Situation.LESSON:
            steps = "Take off", "Fly through the gate", "Land on the pad"
            panels.add(OsdElement.LESSON, steps_panel, "First gate", steps, 1, 0.4, "8.2 s", False)
            add_call(panels, OsdMessage("A little lower", icon=Icon.BULB, icon_colour=ACCENT, size=24))
        case Situation.ARENA:
            panels.add(OsdElement.CLOCK, timing.clock_panel, "FIRST TO 10", "2:41", WHITE)
            panels.add(OsdElement.LAPS, list_panel, "", _pilots("7", "5", "2"), LEADERS_WIDTH)
            panels.add(OsdElement.KILLS, kill_panel, PILOTS[1:], 1.0)
            panels.add(OsdElement.HEALTH, health_panel, 70, False)


def _add_gauges(panels: Arrangement, shown: Readouts, units: Units) -> None:
    power = ("THROTTLE", "46%"), ("CURRENT", "38 A"), ("USED", "412 mAh")
    switches = shown.throttle, shown.current, shown.capacity
    if rows := tuple(row for row, on in zip(power, switches, strict=True) if on):
        panels.add(OsdElement.POWER, rows_panel, rows)
    if shown.battery:
        panels.add(OsdElement.BATTERY, battery_panel, 23.1, 3.85, 0.68)
    if shown.status:
        panels.add(OsdElement.STATUS, status_panel, "ACRO", RADIO_ICON, "Your controller", "ARMED", GOOD)
    if shown.speed:
        per_speed, unit = SPEED_UNITS[units]
        panels.add(OsdElement.SPEED, speed_panel, round(24 * per_speed), unit, "HEIGHT", length_text(1.4, units, 1))
    if shown.frame_time:
        rows = ("FPS", "144"), ("FRAME", "6.9 ms"), ("WORST", "8.1 ms"), ("DELAY", "4.6 ms")
        panels.add(OsdElement.FRAME_TIME, rows_panel, rows)
    if shown.sticks:
        panels.add(OsdElement.STICKS, sticks_panel, Sticks(0.3, 0.2, 0.1, 0.46), 2)


def _add_timing(panels: Arrangement, shown: Readouts) -> None:
    if shown.clock:
        timing.add_clock_face(panels, ("LAP 3", 6.482, WHITE), 4, 7)
    if shown.splits:
        panels.add(OsdElement.SPLITS, figure_panel, "GATE 4", "−0.21", GOOD)
    if shown.laps:
        timing.add_lap_list(panels, "The track", (12.914, 12.307), 12.307, circuit=True)
    if shown.minimap:
        track, minimap = _sample_map()
        east, north, _ = track.objects[0].position
        panels.add(OsdElement.MINIMAP, minimap.panel, east, north, 0.0, 1)


@cache
def _sample_map() -> tuple[Track, Minimap]:
    track = load_track(FIRST_TRACK)
    return track, Minimap(track)


def _add_order(panels: Arrangement) -> None:
    panels.add(OsdElement.POSITION, figure_panel, "POSITION", "2 / 3")
    panels.add(OsdElement.ORDER, order_panel, _pilots("Leader", "+0.42", "+1.87"), True)


def _pilots(*figures: str) -> tuple[ListRow, ...]:
    return tuple(
        ListRow(name, figure, MUTED, str(rank), colour, own=name == "You")
        for rank, ((name, colour), figure) in enumerate(zip(PILOTS, figures, strict=True), 1)
    )
