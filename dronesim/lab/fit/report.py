"""The evidence for a twin, as one picture."""

import io

from dronesim.lab.fit.evidence import AxisEvidence, Outcome
from dronesim.lab.fit.signals import Floats
from dronesim.lab.fit.twin import Twin
from dronesim.lab.sheet import ACCENT, BAD, FAINT, GOOD, MARGIN, MUTED, WHITE, WIDTH, Box, Sheet, plot

COLUMN = 400
OUTCOME_COLOURS = {Outcome.WINS: GOOD, Outcome.TIES: MUTED, Outcome.LOSES: BAD}


def report_picture(twin: Twin) -> bytes:
    """A PNG."""
    sheet = Sheet()
    sheet.text(MARGIN, 52, twin.drone.name[:50], 40, WHITE, "BoldItalic")
    sheet.text(MARGIN, 94, f"{twin.origin[:100]} · {twin.parts}", 17, MUTED)
    x = WIDTH - MARGIN - 400.0
    for label, colour, width in (("Real gyro", WHITE, 1.5), ("Twin", ACCENT, 3), ("Delayed setpoint", FAINT, 1)):
        sheet.line([x, x + 26], [56, 56], colour, width)
        x += 58 + sheet.text(x + 34, 56, label, 16, WHITE)
    left = MARGIN + COLUMN + 20
    for n, axis in enumerate(twin.evidence.axes):
        _axis(sheet, (left, 124 + 283 * n, WIDTH - MARGIN - left, 270), axis, twin.evidence.seconds)
    _column(sheet, twin)
    stream = io.BytesIO()
    sheet.picture().save(stream, "PNG")
    return stream.getvalue()


def _column(sheet: Sheet, twin: Twin) -> None:
    sheet.panel(MARGIN, 124, COLUMN, 836)
    left, right, y = MARGIN + 20, MARGIN + COLUMN - 20, 156.0
    for figure in twin.figures:
        sheet.text(left, y, figure.label, 17, MUTED)
        sheet.text(right, y, figure.text, 19, FAINT if figure.why_not else WHITE, "Bold", "r")
        sheet.text(right, y + 22, figure.verdict, 14, ACCENT if figure.why_not else FAINT, at="r")
        y += 54
    y = sheet.paragraph(left, y + 6, twin.evidence.verdict, WHITE)
    for note in twin.notes:
        y = sheet.paragraph(left, y, note, MUTED)


def _axis(sheet: Sheet, box: Box, axis: AxisEvidence, seconds: Floats) -> None:
    x, y, width, height = box
    sheet.panel(*box)
    sheet.text(x + 20, y + 26, axis.name.capitalize(), 22, WHITE, "BoldItalic")
    errors = f"RMS error on all held-out flying: twin {axis.rmse:.2f} °/s, "
    errors += f"setpoint {axis.baseline_rmse:.2f} °/s at its best delay of {axis.delay_ms} ms"
    sheet.text(x + 100, y + 27, errors, 16, MUTED)
    sheet.text(x + width - 20, y + 27, f"Twin {axis.outcome}", 17, OUTCOME_COLOURS[axis.outcome], "Bold", "r")
    n, half = axis.liveliest, (width - 150) / 2
    traces = [(axis.baseline[n], FAINT, 1.0), (axis.twin[n], ACCENT, 2.5), (axis.real[n], WHITE, 1.0)]
    plot(sheet, (x + 60, y + 74, half, height - 110), seconds[n], traces, "°/s, in the liveliest held-out window")
    traces = [(values - axis.baseline[n], colour, thickness) for values, colour, thickness in traces]
    plot(sheet, (x + 125 + half, y + 74, half, height - 110), seconds[n], traces, "The same, less the delayed setpoint")
