"""Reads a pilot's `diff`, `diff all` or `dump`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dronesim.flight.betaflight.pasted import clean_lines
from dronesim.flight.betaflight.releases import (
    D_MAX_NAMING,
    DEVELOPMENT_NAMES,
    NEWEST,
    OLDER_CURVE,
    OLDEST,
    OWN_TARGET,
    RELEASES,
    defaults,
    release_name,
)
from dronesim.flight.betaflight.script import Script
from dronesim.flight.betaflight.settings import Scope
from dronesim.flight.betaflight.values import Values, assemble
from dronesim.flight.tune import AXES, Firmware, Tune
from dronesim.storage.errors import InputError
from dronesim.storage.text import MIB, read_text

MAX_BYTES = MIB  # A `dump all` is under 0.1 MiB.
FAMILY_SIZE = 4  # This many ignored settings with one prefix are shown as one entry.

_VERSION = re.compile(
    r"[# ]*(?P<firmware>\w{1,30}) ?/ ?(?P<target>\S+)(?: \([^)]*\))? v?"
    r"(?P<version>(?P<major>[0-9]{1,4})\.(?P<minor>[0-9]{1,2})(?:[.-][\w.+-]{0,40})?)(?: |$)",
    re.ASCII,
)
_RELATIVES = {name.lower(): name for name in ("INAV", "EmuFlight", "Rotorflight", "Cleanflight", "ButterFlight")}
_ADVICE = "type `diff all` in Betaflight's CLI tab and save all that it prints"


@dataclass(frozen=True, slots=True)
class Imported:
    version: str  # As the file gives it.
    tune: Tune
    profile: int  # The active ones, counted from 0 as the CLI does.
    rate_profile: int
    ignored: tuple[str, ...]  # Settings and commands that the simulator does not fly.
    warnings: tuple[str, ...]


def read(path: Path) -> Imported:
    return parse(read_text(path, MAX_BYTES), str(path))


def parse(text: str, source: str = "pasted text") -> Imported:
    """The tune that the text leaves active. `source` names the text in errors."""
    if len(text) > MAX_BYTES:
        raise InputError(source, f"is larger than the limit of {MAX_BYTES / MIB:g} MiB")
    lines = dict(clean_lines(text))
    if not lines:
        raise InputError(source, f"is empty; {_ADVICE}")
    banners = {number: found for number, line in lines.items() if (found := _banner(line))}
    version, release = _identify(source, banners)
    script = Script(source, release, ((number, line) for number, line in lines.items() if number not in banners))
    if not script.commands:
        raise InputError(source, f"has a version line but no settings; {_ADVICE}")
    values, unused = _fill_gaps(release, script.values())
    if values["rates.thr_hover"] == values["rates.thr_mid"] and any(OLDER_CURVE in n.lower() for n in lines.values()):
        values["rates.thr_hover"] = None
    return Imported(
        version=version,
        tune=assemble(values),
        profile=script.active(Scope.PID),
        rate_profile=script.active(Scope.RATE),
        ignored=(*script.ignored, *unused),
        warnings=_warnings(script, values, min(banners)),
    )


def by_family(names: Sequence[str]) -> list[str]:
    """Ignored names made short enough to show: a dump has hundreds."""
    families = [re.sub(r"(?<=[ _]).*", "*", name) for name in names]
    sizes = Counter(families)
    shown = (
        f"{sizes[family]} of {family}" if sizes[family] >= FAMILY_SIZE else name
        for name, family in zip(names, families, strict=True)
    )
    return list(dict.fromkeys(shown))


def _banner(line: str) -> re.Match[str] | None:
    found = _VERSION.match(line)
    return found if found and found["firmware"].lower() in ("betaflight", *_RELATIVES) else None


def _identify(source: str, banners: dict[int, re.Match[str]]) -> tuple[str, Firmware]:
    if not banners:
        raise InputError(source, f"is not a Betaflight diff or dump: it has no `# Betaflight / ...` line; {_ADVICE}")
    first = banners[min(banners)]
    for number, banner in banners.items():
        if relative := _RELATIVES.get(banner["firmware"].lower()):
            raise InputError(source, f"is from {relative} {banner['version']}, not Betaflight", f"line {number}")
        # Our commands name only a release, and may follow the diff of any build of it.
        ours = OWN_TARGET in (banner["target"].upper(), first["target"].upper())
        if any(banner[part] != first[part] for part in (("major", "minor") if ours else ("version",))):
            cause = f"holds settings from both {first['version']} and {banner['version']}; keep one set"
            raise InputError(source, cause, f"line {number}")
    named = int(first["major"]), int(first["minor"])
    release = DEVELOPMENT_NAMES.get(named, named)
    if release not in RELEASES:
        verdict = "too old" if release < OLDEST else "too new" if release > NEWEST else "not a known release"
        cause = f"Betaflight {first['version']} is {verdict}; {release_name(OLDEST)} to {release_name(NEWEST)} are read"
        raise InputError(source, cause, f"line {min(banners)}")
    return first["version"], release


def _fill_gaps(release: Firmware, given: Values) -> tuple[Values, list[str]]:
    """Every value, with D as resting and peak gains; and the D settings given that this release has no use for."""
    values = defaults(release) | given
    if values["dyn_idle_min_rpm"]:  # The firmware's default is off, which makes no other difference here.
        values["dshot_bidir"] = given.get("dshot_bidir", False)
    terms = {path.rpartition(".")[2] for path in given}
    # Early 4.6 builds still had `d_min_roll`, and with it the old meaning and default of `d_roll`.
    d_is_peak = release < D_MAX_NAMING or ("d_min" in terms and "d_max" not in terms)
    named = defaults(min(release, (4, 5))) | given if d_is_peak else dict(values)
    for axis in AXES:
        d = named[f"{axis}.d"]
        resting, peak = (min(named[f"{axis}.d_min"] or d, d), d) if d_is_peak else (d, named[f"{axis}.d_max"])
        values |= {f"{axis}.d": resting, f"{axis}.d_max": peak if peak > resting else 0}
    unused = "d_max" if d_is_peak else "d_min"
    return values, [f"{unused}_{axis}" for axis in AXES if f"{axis}.{unused}" in given]


def _warnings(script: Script, values: Values, version_line: int) -> tuple[str, ...]:
    warnings = []
    if script.is_cut_short():
        warnings.append("the text ends before it names the active rate profile, so these may not be your rates")
    if stray := [number for number in script.stray_lines if number > version_line]:
        more = f" and {len(stray) - 1} more" if len(stray) > 1 else ""
        warnings.append(f"skipped line {stray[0]}{more}: not a CLI command")
    if script.airmode_on_switch and not values["airmode"]:
        warnings.append("airmode is on a switch, so this tune has it off; add `feature AIRMODE` to fly with it")
    if values["dyn_idle_min_rpm"] and "dshot_bidir" not in script.values():
        warnings.append("dynamic idle needs `set dshot_bidir = ON`, so this tune has a fixed idle")
    return tuple(warnings)
