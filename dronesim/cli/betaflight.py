"""`dronesim betaflight`: read a pilot's settings, show them, keep them, or write them for another release."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dronesim.cli.common import JsonOption, console, print_json
from dronesim.storage.errors import InputError

if TYPE_CHECKING:
    from dronesim.flight.betaflight import Commands, Imported
    from dronesim.flight.tune import Firmware, Rates, Tune

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="What `diff`, `diff all` or `dump` printed.")]
SaveOption = Annotated[
    str | None, typer.Option("--save", metavar="NAME", help="Keep it, and fly these rates from now.")
]
ExportOption = Annotated[
    str | None, typer.Option("--export", metavar="RELEASE", help="Print its rates as CLI commands for, say, 4.5.")
]
GainsOption = Annotated[bool, typer.Option("--gains", help="With --export: P, I, D, D max and F too.")]
NearestOption = Annotated[
    bool, typer.Option("--nearest", help="With --export: the closest rates that the release has, if not these.")
]


def betaflight(
    file: FileArgument,
    save: SaveOption = None,
    as_json: JsonOption = False,
    export: ExportOption = None,
    gains: GainsOption = False,
    nearest: NearestOption = False,
) -> None:
    """Read your rates and tune from Betaflight 4.0 to 2026.6, or write them for one of those releases."""
    import msgspec

    from dronesim.flight.betaflight import read
    from dronesim.flight.betaflight.releases import release_name, release_named
    from dronesim.profile.tunes import save_tune

    if export is None and (gains or nearest):
        raise InputError("--gains" if gains else "--nearest", "needs --export RELEASE, such as --export 4.5")
    release = None if export is None else release_named(export, "--export")
    imported = read(file)
    commands = None if release is None else _commands(file, imported.tune, release, gains=gains, nearest=nearest)
    saved = None if save is None else save_tune(save, imported.tune, console(errors=True).print)
    if as_json:
        report = msgspec.to_builtins(imported) | {"rates": _rates(imported.tune.rates), "saved": saved and str(saved)}
        if release and commands:
            report |= {"release": release_name(release), "commands": commands.text, "notes": commands.notes}
        print_json(report)
        return
    if commands:
        print(commands.text, end="")
    else:
        console().print("\n".join(_describe(imported)) + "\n")
    if saved:
        done = f"Saved to {saved}. You now fly these rates; --tune {save!r} flies its gains too."
        console(errors=commands is not None).print(done)
    elif not commands:
        console().print("Add --save NAME to fly these rates.")
    for warning in imported.warnings:
        console(errors=True).print(f"dronesim: warning: {file}: {warning}")


def _commands(file: Path, tune: "Tune", release: "Firmware", *, gains: bool, nearest: bool) -> "Commands":
    from dronesim.flight.betaflight.writer import InexpressibleRatesError, commands_for

    try:
        return commands_for(tune, release, gains=gains, nearest=nearest)
    except InputError as error:
        rates_at_fault = isinstance(error, InexpressibleRatesError)
        advice = (
            "Add --nearest for the closest rates that it has"
            if rates_at_fault
            else "Leave out --gains for the rates alone"
        )
        raise InputError(file, f"{error.source} {error.cause}. {advice}") from None


def _rates(rates: "Rates") -> dict[str, Any]:
    from dronesim.flight.rates import rate_deg_s
    from dronesim.flight.tune import AXES

    report: dict[str, Any] = {"type": rates.type.value}
    for n, axis in enumerate(rates.axes):
        fastest = round(rate_deg_s(rates, n, 1.0), 3)
        report[AXES[n]] = {"rc_rate": axis.rc_rate, "srate": axis.srate, "expo": axis.expo, "max_deg_s": fastest}
    return report


def _describe(imported: "Imported") -> Iterator[str]:
    from dronesim.flight.betaflight import by_family
    from dronesim.flight.tune import AXES

    tune, rates = imported.tune, imported.tune.rates
    report = _rates(rates)
    yield f"Betaflight {imported.version}: profile {imported.profile}, rateprofile {imported.rate_profile}"
    yield ""
    yield _row(rates.type.value, "rc_rate", "srate", "expo", "max deg/s", "P", "I", "D", "D max", "F")
    for name, axis, gains in zip(AXES, rates.axes, tune.gains, strict=True):
        stick = (axis.rc_rate, axis.srate, axis.expo, round(report[name]["max_deg_s"]))
        yield _row(name, *stick, gains.p, gains.i, gains.d, gains.d_max or "-", gains.f)
    limit = (
        "none" if rates.throttle_limit_type == "OFF" else f"{rates.throttle_limit_type} {rates.throttle_limit_percent}%"
    )
    hover = "" if rates.thr_hover is None else f", hover {rates.thr_hover}"
    yield f"\nThrottle: mid {rates.thr_mid}, expo {rates.thr_expo}{hover}, limit {limit}"
    props = "out" if tune.yaw_motors_reversed else "in"
    yield f"Airmode {'on' if tune.airmode else 'off'}, idle {tune.motor_idle / 100:g}%, props {props}"
    if imported.ignored:
        yield "\n" + textwrap.fill("Ignored: " + ", ".join(by_family(imported.ignored)), 100, subsequent_indent="  ")


def _row(title: str, *cells: object) -> str:
    widths = (8, 7, 6, 11, 7, 5, 5, 7, 5)
    return f"{title:<10}" + "".join(f"{cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
