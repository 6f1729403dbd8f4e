"""The one question that a clean user folder asks, and what each answer sets up."""

from msgspec.structs import replace

from dronesim.flight.sticks import Mode
from dronesim.profile.settings import Experience, Settings, SettingsStore
from dronesim.storage.folders import cache_folder, files_in, user_folder

NEWCOMER_TRACK, NEWCOMER_DRONE = "field-oval", "trainer"  # The drone is that track's own.
NEWCOMER_TILT = 6.0  # Degrees: the horizon is near the middle, in a hover and at assisted speed.


def is_clean_folder() -> bool:
    """Whether no release has saved anything in the user folder. Hidden files are locks, or the system's own."""
    cache = cache_folder()  # On Windows it is inside the user folder.
    return all(path.name.startswith(".") or cache.is_relative_to(path) for path in files_in(user_folder(), "*"))


def question_is_due(settings: SettingsStore) -> bool:
    """Whether to ask. It is noted at once, since the game now fills the folder, and may be quit with no answer."""
    if settings.current.chosen.experience is None and is_clean_folder():
        settings.edit("chosen", experience=Experience.UNANSWERED)
    return settings.current.chosen.experience is Experience.UNANSWERED


def for_unassisted_flight(settings: Settings) -> Settings:
    """The settings without a newcomer's camera tilt, which is too low once the trainer leans further."""
    setup = settings.setup(NEWCOMER_DRONE)
    if not (settings.flying.assist and setup.camera_tilt == NEWCOMER_TILT):
        return settings
    return replace(settings, drones=settings.drones | {NEWCOMER_DRONE: replace(setup, camera_tilt=None)})


def choose_mode(settings: SettingsStore, mode: Mode | None, *, assist: bool) -> None:
    now = settings.current if assist else for_unassisted_flight(settings.current)
    settings.change(chosen=replace(now.chosen, mode=mode), flying=replace(now.flying, assist=assist), drones=now.drones)


def set_up_newcomer(settings: SettingsStore) -> None:
    """Choose the gentlest flight. Each part of it is an ordinary setting, which the pilot can change."""
    now = settings.current
    setup = replace(now.setup(NEWCOMER_DRONE), camera_tilt=NEWCOMER_TILT)
    settings.change(
        chosen=replace(now.chosen, track=NEWCOMER_TRACK, drone=None, mode=Mode.ALTHOLD, experience=Experience.NEW),
        flying=replace(now.flying, assist=True),
        drones=now.drones | {NEWCOMER_DRONE: setup},
    )
