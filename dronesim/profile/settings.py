"""A pilot's settings and the file that keeps them. A new feature adds a section, with defaults for all of it."""

import logging
import os
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from dronesim.flight.sticks import Mode
from dronesim.flight.tune import Firmware, Percent, Rates, Tune
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.time_of_day import TimeOfDay
from dronesim.storage.atomic import keep_aside, user_folder_lock
from dronesim.storage.document import NewerFormatError, merged, read_document, write_document
from dronesim.storage.errors import InputError
from dronesim.storage.folders import user_folder
from dronesim.storage.remembered import Warn

SETTINGS_FORMAT = 1
SMALLEST_OSD, LARGEST_OSD, SMALLEST_PANEL, LARGEST_PANEL = 70, 150, 50, 200  # Percent.

Name = Annotated[str, Meta(min_length=1, max_length=4096)]  # Or a path.

_log = logging.getLogger(__name__)


class Units(StrEnum):
    METRIC = "metric"
    IMPERIAL = "imperial"
    SI = "si"


class Detail(StrEnum):
    AUTO = "auto"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Experience(StrEnum):
    """How far a pilot is, from the answer to the first question."""

    UNANSWERED = "unanswered"
    NEW = "new"  # Tips are shown until the first lap.
    LEARNING = "learning"  # The school is still offered.
    EXPERIENCED = "experienced"


class Chosen(Struct, frozen=True):
    """What was last picked in the menus. None leaves it to the game, the track and the device in turn."""

    track: Name | None = None
    drone: Name | None = None
    mode: Mode | None = None
    release: Firmware | None = None  # Of Betaflight on the pilot's real quad: the one that commands are written for.
    experience: Experience | None = None  # None in a folder that was in use before the question could be asked.


class Flying(Struct, frozen=True):
    angle_limit: Annotated[int, Meta(ge=10, le=90)] | None = None  # Degrees. None is each drone's own.
    prop_damage: bool = False
    assist: bool = False  # In altitude hold the sticks ask for a speed, not a lean.
    prop_wash: Annotated[int, Meta(ge=0, le=200)] = 100  # Percent of each drone's own.


class Keys(Struct, frozen=True):
    sensitivity: Annotated[int, Meta(ge=25, le=200)] = 100  # Percent.


class Display(Struct, frozen=True):
    fov: Annotated[int, Meta(ge=30, le=150)] | None = None  # Degrees across the FPV picture. None is each camera's own.
    units: Units = Units.METRIC
    video_noise: bool = True  # Whether a weak video signal shows.
    four_by_three: bool = False  # Whether a flight's picture is 4:3, whatever the window's shape.
    props_in_view: bool = False  # Whether the FPV camera sees its own drone.


class VideoSettings(Struct, frozen=True):
    quality: Detail = Detail.AUTO
    full_screen: bool = False
    vsync: bool = True
    frame_cap: Annotated[int, Meta(ge=0, le=1000)] = 360  # Frames a second; 0 for no cap.
    time_of_day: TimeOfDay = TimeOfDay.MAP


class Sound(Struct, frozen=True):
    volume: Percent = 80


class Readouts(Struct, frozen=True):
    """The parts of the OSD that are shown. The defaults are the clean preset's."""

    clock: bool = True
    laps: bool = True
    splits: bool = True
    minimap: bool = False
    marker: bool = True
    crosshair: bool = False
    horizon: bool = False
    speed: bool = True
    battery: bool = True
    throttle: bool = False
    current: bool = False
    capacity: bool = False
    sticks: bool = False
    status: bool = True
    hints: bool = True
    frame_time: bool = False


class OsdPreset(StrEnum):
    CLEAN = "clean"
    BETAFLIGHT = "betaflight"
    FULL = "full"


class OsdElement(StrEnum):
    """A panel of the OSD that can be moved. Those that come and go are last, so that they shift no others."""

    LESSON = "lesson"
    CLOCK = "clock"
    BATTERY = "battery"
    SPEED = "speed"
    HEALTH = "health"
    STATUS = "status"
    POSITION = "position"
    TIME_LEFT = "time_left"
    LAPS = "laps"
    MINIMAP = "minimap"
    ORDER = "order"
    GHOSTS = "ghosts"
    POWER = "power"
    STICKS = "sticks"
    FRAME_TIME = "frame_time"
    SPLITS = "splits"
    RECORDING = "recording"
    START_LIGHTS = "start_lights"
    PROMPTS = "prompts"
    CALLS = "calls"
    HINTS = "hints"
    KILLS = "kills"
    NOTICES = "notices"


class OsdPlace(Struct, frozen=True):
    """Where a pilot has put a panel, in percent: 0 is against the left or top margin, and 100 against the other."""

    x: Annotated[float, Meta(ge=0, le=100)]
    y: Annotated[float, Meta(ge=0, le=100)]
    scale: Annotated[int, Meta(ge=SMALLEST_PANEL, le=LARGEST_PANEL)] = 100


class OsdLook(Struct, frozen=True):
    """The OSD's preset, and what the pilot has changed in each. Replace the tables; never write into them."""

    preset: OsdPreset = OsdPreset.CLEAN
    scale: Annotated[int, Meta(ge=SMALLEST_OSD, le=LARGEST_OSD)] = 100  # Percent, of every panel.
    places: dict[OsdPreset, dict[OsdElement, OsdPlace]] = field(default_factory=dict)
    switches: dict[OsdPreset, Readouts] = field(default_factory=dict)  # Of the presets that are not in use.

    @property
    def moved(self) -> dict[OsdElement, OsdPlace]:
        return self.places.get(self.preset, {})


class Effects(Struct, frozen=True):
    shake: Annotated[int, Meta(ge=0, le=200)] = 100  # Percent.
    motion_blur: bool = False
    zoom_softens: bool = False  # Whether zooming in scales the sticks down with the view.
    signal_loss: bool = False  # Whether a weak video signal may take the whole picture.


class Opponents(Struct, frozen=True):
    skills: Annotated[tuple[Skill, ...], Meta(max_length=len(Skill))] = ()
    racing_line: bool = False


class Setup(Struct, frozen=True):
    """What a pilot has changed on one drone. None is as it came."""

    camera_tilt: Annotated[float, Meta(ge=-30, le=90)] | None = None
    tune: Tune | None = None  # All but its rates and angle limit, which are the pilot's.


class Settings(Struct, frozen=True):
    chosen: Chosen = Chosen()
    flying: Flying = Flying()
    keyboard: Keys = Keys()
    display: Display = Display()
    video: VideoSettings = VideoSettings()
    sound: Sound = Sound()
    rates: Rates | None = None  # None is each drone's own.
    drones: dict[str, Setup] = field(default_factory=dict)  # By id. Replace it; never write into it.
    sandbox: bool = False  # Every part is open, and the wallet is left alone.
    osd: Readouts = Readouts()
    osd_look: OsdLook = field(default_factory=OsdLook)
    effects: Effects = Effects()
    opponents: Opponents = Opponents()

    def setup(self, drone_id: str) -> Setup:
        return self.drones.get(drone_id, Setup())


Observer = Callable[[Settings, Settings], object]  # Before and after.


def settings_path() -> Path:
    return user_folder() / "settings.toml"


def _changed(drones: dict[str, Setup]) -> dict[str, Setup]:
    return {name: setup for name, setup in drones.items() if setup != Setup()}


class SettingsStore:
    """Holds the settings and saves them. Trouble with the file is told to `warn` and never stops the game."""

    def __init__(self, warn: Warn = _log.warning) -> None:
        self.path = settings_path()
        self._warn = warn
        self._observers: list[Observer] = []
        self._told = False
        self.current = self._saved = self._load()

    def subscribe(self, observer: Observer) -> Callable[[], None]:
        """Tell an observer of each change. Returns a function that ends the subscription."""
        self._observers.append(observer)
        return lambda: self._observers.remove(observer)

    def change(self, *, save: bool = True, **sections: Any) -> None:
        """Replace whole sections. During a drag pass `save=False`, and call `save` at its end."""
        before, self.current = self.current, replace(self.current, **sections)
        if self.current != before:
            for observer in tuple(self._observers):
                observer(before, self.current)
        if save:
            self.save()

    def edit(self, section: str, *, save: bool = True, **fields: Any) -> None:
        """Change fields of one section, as in `edit("chosen", track="split-s")`."""
        self.change(save=save, **{section: replace(getattr(self.current, section), **fields)})

    def edit_drone(self, drone_id: str, *, save: bool = True, **fields: Any) -> None:
        drones = self.current.drones | {drone_id: replace(self.current.setup(drone_id), **fields)}
        self.change(save=save, drones=_changed(drones))

    def reset(self) -> None:
        """Restore the defaults of everything but what was last picked in the menus."""
        self.change(**{name: getattr(Settings(), name) for name in Settings.__struct_fields__ if name != "chosen"})

    def save(self) -> None:
        try:
            self.write()
        except InputError as error:
            if not self._told:
                self._warn(f"{error}; changes to the settings last until you quit")
            self._told = True

    def write(self) -> None:
        """Save, or raise. Only the values changed here are replaced, since another window may have changed others."""
        if self.current == self._saved:
            return
        with user_folder_lock():
            theirs = self._stored() or self.current
            # An absent drone is one as it came, so that two windows can each change something on it.
            ids = {*self._saved.drones, *self.current.drones, *theirs.drones}
            before, mine, theirs = (
                replace(each, drones={name: each.setup(name) for name in sorted(ids)})
                for each in (self._saved, self.current, theirs)
            )
            both = merged(before, mine, theirs, whole=(Rates, Tune))
            write_document(self.path, replace(both, drones=_changed(both.drones)), SETTINGS_FORMAT)
        self._saved = self.current

    def _load(self) -> Settings:
        try:
            return self._stored() or Settings()
        except InputError as error:
            self._warn(f"{error}; using the default settings, and leaving the file as it is")
            self._told = True
            return Settings()

    def _stored(self) -> Settings | None:
        """Read the file: None if absent, or damaged and now moved aside. Raises for one that must be left alone."""
        if not os.path.exists(self.path):  # noqa: PTH110 (never raises)
            return None
        try:
            return read_document(self.path, Settings, SETTINGS_FORMAT)
        except InputError as error:
            # A file from a later release is sound, and one that would not open may be.
            if isinstance(error, NewerFormatError) or isinstance(error.__cause__, OSError):
                raise
            aside = keep_aside(self.path).name
            self._warn(": ".join(filter(None, (f"Damaged settings kept as {aside}", error.place, error.cause))))
            return None
