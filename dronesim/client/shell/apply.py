"""Puts settings into effect. Each function is cheap where nothing has changed."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from dronesim.profile.pilot_drone import drone_part, pilot_drone
from dronesim.profile.settings import Detail, Settings
from dronesim.render.quality import Quality
from dronesim.rules.commands import SetPropWash

if TYPE_CHECKING:
    from dronesim.camera.manager import CameraManager
    from dronesim.client.shell.window import Window
    from dronesim.controls.keyboard import Keyboard
    from dronesim.game.flight import Flight
    from dronesim.garage.drone import Drone


def apply_to_flight(before: Settings, after: Settings, flight: "Flight", stock: "Drone", drone_id: str) -> None:
    """Apply only the changed settings to a flight, so the rest of a tune named on the command line stays."""
    old, new = pilot_drone(before, stock, drone_id), pilot_drone(after, stock, drone_id)
    tune = flight.drone.tune
    if drone_part(old.tune) != drone_part(new.tune):
        tune = replace(new.tune, rates=tune.rates, angle_limit=tune.angle_limit)
    if old.tune.rates != new.tune.rates:
        tune = replace(tune, rates=new.tune.rates)
    if old.tune.angle_limit != new.tune.angle_limit:
        tune = replace(tune, angle_limit=new.tune.angle_limit)
    if tune != flight.drone.tune:
        flight.retune(tune)
    if old.camera_tilt != new.camera_tilt:
        flight.tilt_camera(new.camera_tilt)
    if old.propeller.wash != new.propeller.wash:
        flight.apply(SetPropWash(new.propeller.wash))
    if before.flying.prop_damage != after.flying.prop_damage:
        flight.allow_damage(after.flying.prop_damage)


def apply_to_cameras(settings: Settings, cameras: "CameraManager") -> None:
    cameras.fpv.pilot_fov = settings.display.fov
    apply_camera_effects(settings, cameras)


def apply_camera_effects(settings: Settings, cameras: "CameraManager") -> None:
    """Apply the camera settings but for the field of view, which a spectator takes from the watched pilot."""
    cameras.fpv.noise, cameras.fpv.link.full_loss = settings.display.video_noise, settings.effects.signal_loss
    cameras.shake_share = settings.effects.shake / 100


def apply_to_window(settings: Settings, window: "Window") -> None:
    window.set_full_screen(settings.video.full_screen)
    window.set_vsync(settings.video.vsync)


def apply_to_keyboard(settings: Settings, keyboard: "Keyboard") -> None:
    keyboard.sensitivity = settings.keyboard.sensitivity / 100


def render_quality(settings: Settings, window: "Window") -> Quality:
    if settings.video.quality is Detail.AUTO:
        return Quality.LOW if window.software_rendered else Quality.MEDIUM
    return Quality(settings.video.quality)


def shortest_frame(settings: Settings) -> float:
    """The shortest frame that the frame cap allows, in seconds."""
    return 1 / settings.video.frame_cap if settings.video.frame_cap else 0.0
