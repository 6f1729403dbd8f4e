"""The test flight: the draft as it stands, owned or not, on the track last chosen."""

from dataclasses import replace

from dronesim.client.shell.app import App
from dronesim.client.free_flight import start_flight
from dronesim.client.selection import chosen_plan
from dronesim.garage.draft import Draft
from dronesim.profile.pilot_drone import drone_part, pilot_drone

TRIAL_ID = "<test flight>"  # Under which the settings hold what is changed in the air, until the flight ends.


def start_trial(app: App, draft: Draft) -> None:
    """The camera tilt and gains that the pilot sets in the air come back to the draft."""
    settings, saved = app.settings, draft.saved
    same_gains = saved and (saved.parts.frame, saved.tune) == (draft.build.parts.frame, draft.build.tune)
    gains = settings.current.setup(draft.origin).tune if draft.origin and same_gains else None
    settings.edit_drone(TRIAL_ID, save=False, camera_tilt=None, tune=gains)

    def bring_back() -> None:
        setup = settings.current.setup(TRIAL_ID)
        settings.edit_drone(TRIAL_ID, camera_tilt=None, tune=None)
        if setup.camera_tilt is not None:
            draft.tilt_camera(setup.camera_tilt)
        if setup.tune and setup.tune != gains:
            draft.retune(drone_part(setup.tune))

    plan = chosen_plan(settings.current, app.notices.post)
    flown = pilot_drone(settings.current, draft.drone, TRIAL_ID)
    screen = start_flight(app, replace(plan, drone=flown, stock=(TRIAL_ID, draft.drone)))
    screen.returns_to = "Workbench"
    screen.closing.callback(bring_back)
