"""The Sliders tab: the Configurator's tuning sliders, which set several gains or cutoffs at once."""

from functools import lru_cache

from msgspec.structs import replace

from dronesim.client.screens.settings.editor import Editor
from dronesim.client.screens.settings.step_plot import StepPlot
from dronesim.client.screens.settings.tune_table import draw_gains
from dronesim.client.shell.theme import INK, MUTED, faded
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.widgets import ROUNDING
from dronesim.flight.betaflight.releases import SLIDERS_FROM, release_name
from dronesim.flight.betaflight.sliders import (
    FILTERED,
    HIGHEST,
    LOWEST_FILTER,
    PID_SLIDERS,
    STEP,
    TITLES,
    AllGains,
    has_sliders,
    nearest_filter_slider,
    nearest_sliders,
    sliders_in_force,
    with_sliders,
)
from dronesim.flight.tune import Firmware, Lowpass, SliderMode, Sliders

STIFFNESS = 0.01  # Gives up a few percent of a gain for positions that leave room to move both ways.
MODE_NAMES = {SliderMode.OFF: "Off", SliderMode.RP: "Roll and pitch", SliderMode.RPY: "Roll, pitch and yaw"}
ADVICE = {
    "d_gain": "Scales D. More damps overshoot and prop wash, and feeds more gyro noise to the motors.",
    "pi_gain": "Scales P and I. More follows the sticks more tightly; too much for the damping overshoots.",
    "feedforward_gain": "Scales feedforward. More starts a turn sooner; too much overshoots.",
    "d_max_gain": "How far D rises in a sharp move. At 0 it stays constant.",
    "i_gain": "Scales I alone. More holds a line better; too much wobbles slowly and bounces back.",
    "pitch_d_gain": "Scales D on pitch alone, for a drone that is slower to pitch than to roll.",
    "pitch_pi_gain": "Scales P, I and feedforward on pitch alone.",
    "master_multiplier": "Scales every gain together, for a heavier or less powerful drone.",
    "gyro_filter_multiplier": "Scales the cutoffs of the gyro's filters. Higher has less delay and more noise.",
    "dterm_filter_multiplier": "Scales the cutoffs of D's filters. Higher has less delay and more noise.",
}
ON = "At 1.00 a slider gives Betaflight's defaults. Changing a gain or a cutoff in the PIDs tab turns its sliders off."
OFF = "The PID sliders are off, and rest at the positions nearest to these gains. Moving one turns them on."


class SlidersTab:
    def __init__(self, editor: Editor, step: StepPlot) -> None:
        self._editor, self._step = editor, step

    def build(self, ui: Ui, area: Rect) -> None:
        left, right = area.columns(1, 1, gap=24)
        if has_sliders(firmware := self._editor.tune.firmware):
            self._edit(ui, left)
        else:
            flies = f"{self._editor.stock.name} flies as Betaflight {release_name(firmware)}"
            ui.paragraph(left, f"{flies}, and the sliders came with {release_name(SLIDERS_FROM)}. Use the PIDs tab.")
        tune, table = self._editor.tune, ui.panel(right.cut_top(146, 6))
        draw_gains(ui, table, tune)
        gyro, dterm = _cutoffs(tune.gyro_lpf1, tune.gyro_lpf2), _cutoffs(tune.dterm_lpf1, tune.dterm_lpf2)
        ui.label(table.cut_top(26), f"Gyro filters {gyro}  ·  D-term filters {dterm}", 15, MUTED)
        self._step.choose_axis(ui, right.cut_top(32, 6))
        self._step.build(ui, right)

    def _edit(self, ui: Ui, area: Rect) -> None:
        tune, advice = self._editor.tune, area.cut_bottom(46, 0)
        in_force = sliders_in_force(tune)
        rows = area.rows(*[1] * (1 + len(TITLES)), gap=4)
        mode = ui.choice(rows[0], "PID sliders", list(SliderMode), in_force.pids_mode, MODE_NAMES.__getitem__)
        is_on = in_force.pids_mode is not SliderMode.OFF
        shown = in_force if is_on else _nearest(tune.gains, tune.firmware, in_force)
        moved = {
            name: _slide(ui, row, name, getattr(shown, name), 0, is_on=is_on)
            for name, row in zip(PID_SLIDERS, rows[1:], strict=False)
        }
        sliders = in_force
        if replace(shown, **moved) != shown:
            sliders = replace(shown, **moved)
        elif mode is not in_force.pids_mode:
            sliders = replace(shown, pids_mode=mode)
        for signal, row in zip(FILTERED, rows[1 + len(PID_SLIDERS) :], strict=True):
            name, is_set = f"{signal}_filter_multiplier", getattr(in_force, f"{signal}_filter")
            before = getattr(in_force, name) if is_set else nearest_filter_slider(tune, signal)
            if (percent := _slide(ui, row, name, before, LOWEST_FILTER, is_on=is_set)) != before:
                sliders = replace(sliders, **{name: percent, f"{signal}_filter": True})
        if sliders != in_force:
            self._editor.set_gains(with_sliders(tune, sliders))
        about = {TITLES[name]: text for name, text in ADVICE.items()}.get(ui.focused.label if ui.focused else "")
        ui.paragraph(advice.inset(2, 0).cut_bottom(42), about or (ON if is_on else OFF), 15)


@lru_cache(maxsize=1)  # It is asked for every frame, and takes a search.
def _nearest(gains: AllGains, release: Firmware, start: Sliders) -> Sliders:
    return nearest_sliders(gains, release, start, stiffness=STIFFNESS)


def _slide(ui: Ui, row: Rect, name: str, percent: int, lowest: int, *, is_on: bool) -> int:
    share = ui.slider(row, TITLES[name], percent / 100, lowest / 100, HIGHEST / 100, STEP / 100)
    if not is_on and not (ui.focused and ui.focused.label == TITLES[name]):
        ui.canvas.box(row.at, row.size, faded(INK, 0.4), ROUNDING)
    return round(100 * share)


def _cutoffs(*filters: Lowpass) -> str:
    shown = [f"{f.dyn_min_hz}–{f.dyn_max_hz}" if f.dyn_min_hz else str(f.static_hz) for f in filters]
    on = [each for each in shown if each != "0"]
    return f"{' and '.join(on)} Hz" if on else "off"
