"""The table of released names that have moved, and the import hook that keeps their old paths working.

A row is `old module: new module`, or `old module:Name: new module:Name` where a name has gone its own way.
"""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

MOVED: dict[str, str] = {
    "course.sheet.paper:text_width": "storage.figures:text_width",
    "course.sheet.plan:Plan": "course.sheet.plan:SheetPlan",
    "course.sheet.schedule:Entry": "course.sheet.schedule:ScheduleRow",
    "camera.blend:attitude_of": "maths:attitude_of",
    "flight.kernels.pid:follow_throttle": "flight.kernels.pid:anti_gravity_and_tpa",
    "flight.kernels.pid:hold_rates": "flight.kernels.pid:rate_pid",
    "lab.fit.inferred:with_habits": "lab.fit.inferred:with_inferred_settings",
    "lab.fit.signals:Floats": "maths:Reals",
    "pilot.racing.hands:feel_of": "pilot.racing.hands:tracker_model",
}
_OLD_MODULES = {f"dronesim.{old.partition(':')[0]}" for old in MOVED}
_OLD_PACKAGES = {module.rpartition(".")[0] for module in _OLD_MODULES}


def _find(module: str, name: str) -> object:
    """A module's `__getattr__`, which Python calls only for names that the module lacks."""
    old = module.removeprefix("dronesim.")
    if new := MOVED.get(f"{old}:{name}") or (not name.startswith("__") and MOVED.get(old)):
        home, _, renamed = f"dronesim.{new}".partition(":")
        if hasattr(found := import_module(home), renamed or name):
            warnings.warn(f"{module}.{name} is now {home}.{renamed or name}", DeprecationWarning, stacklevel=2)
            return getattr(found, renamed or name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _ForwardingLoader(SourceFileLoader):
    """Loads a module, which is empty if its file has gone, and lets it answer for the names that have left it."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_find, module.__name__)
        if self.path:
            super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES and name not in _OLD_PACKAGES:
            return None
        if (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _ForwardingLoader(name, spec.origin)
            if name in _OLD_PACKAGES:  # It may be one file by now.
                spec.submodule_search_locations = spec.submodule_search_locations or []
            return spec
        return ModuleSpec(name, _ForwardingLoader(name, ""), is_package=True)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
