"""The laps to beat for medals, which are the AI pilots', as they are found."""

from dronesim.client.shell.canvas import RIGHT
from dronesim.client.osd import clock_text
from dronesim.client.screens.race.wording import MEDAL_COLOURS
from dronesim.client.shell.theme import GOOD, MUTED, WHITE, Face, Icon
from dronesim.client.ui import Rect, Ui
from dronesim.game.race_prizes import matches
from dronesim.game.line_search import LineSearchJob
from dronesim.pilot.racing.plans import MEDALS


def medal_laps(search: LineSearchJob) -> dict[str, float | None]:
    """Of those found so far."""
    return {medal: plan.lap for medal, skill in MEDALS.items() if (plan := search.plans.get(skill))}


def draw_medal_laps(ui: Ui, room: Rect, search: LineSearchJob, lap: float | None) -> None:
    """Takes three rows off the top of `room`. Those that `lap` has matched are ticked."""
    laps = medal_laps(search)
    for medal, skill in reversed(MEDALS.items()):
        row, time = room.cut_top(28, 4), laps.get(medal)
        ui.icon(row.cut_left(22), Icon.MEDAL, 18, MEDAL_COLOURS[medal])
        ui.label(row.cut_left(70), medal.title(), 18)
        if time:
            ui.label(row.cut_right(86), clock_text(time), 20, WHITE, Face.BOLD, RIGHT)
            if matches(lap, time):
                ui.icon(row.cut_right(16), Icon.CHECK, 14, GOOD)
        elif medal in laps or search.done:
            ui.label(row, "Not set", 16, MUTED, align=RIGHT)
        else:
            ui.meter(row.cut_right(86).centred(86, 6), search.shares.get(skill, 0.0))
