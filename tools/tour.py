"""Opens everything on the title screen and flies, with whichever dronesim this Python imports. It needs a display.

    python -I tools/tour.py [--all]

`--all` also flies every track, at each quality in turn, and loads every drone, part and lesson. It prints what it
found and what the pilot was told, as JSON. `check_install.py` and `check_disk.py` run it.
"""

import json
import sys
from itertools import cycle

import dronesim
from dronesim.client.flight.launch import load_kernels, start_flight
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.title import open_title
from dronesim.client.shell.app import App
from dronesim.client.ui.dialogs import Dialog
from dronesim.course.maps import map_ids
from dronesim.course.track import Track
from dronesim.garage.catalogue import shipped_parts
from dronesim.render.quality import Quality
from dronesim.rules.lessons.lesson import load_lesson
from dronesim.storage.folders import named_files

FLIGHT_SECONDS, FRAME = 2.0, 1 / 30


class Tour:
    def __init__(self) -> None:
        self.now, self.told = 0.0, set()
        self.app = App((480, 270), lambda: self.now)

    def wait(self, seconds: float) -> None:
        """Only the last frame is drawn."""
        for _ in range(round(seconds / FRAME)):
            self.now += FRAME
            self.app.update()
            self.told |= {notice.text for notice in self.app.notices.shown}
        self.app.draw()
        self.app.window.show()
        self.told |= {screen.text for screen in self.app.screens if isinstance(screen, Dialog)}

    def menus(self) -> list[str]:
        open_title(self.app)
        ways, choices, places = self.app.screens[0].entries()
        entries = [entry for entry in (*ways, *(entry for entry, _ in choices), *places) if entry[0] != "Quit"]
        for _, _, action in entries:
            action()
            self.wait(0.3)
            open_title(self.app)
        return [label for label, _, _ in entries]

    def fly(self, name: str, quality: Quality) -> None:
        track = dronesim.load_track(name)
        plan = FlightPlan(track, dronesim.load_drone(track.drone or "racer-5"), autopilot=True, quality=quality)
        screen = start_flight(self.app, plan)
        start = screen.flight.state.position.copy()
        self.wait(FLIGHT_SECONDS)
        if abs(screen.flight.state.position - start).max() < 0.2:
            sys.exit(f"the drone stayed on the pad of {name}")
        screen.leave()

    def look_at(self, map_id: str) -> None:
        screen = start_flight(self.app, FlightPlan(Track(name=map_id, map=map_id), dronesim.load_drone("racer-5")))
        self.wait(0.1)
        screen.leave()


def main() -> None:
    tour, everything = Tour(), "--all" in sys.argv
    found: dict[str, object] = {"package": dronesim.__file__}
    with tour.app:
        load_kernels(tour.app)
        found["menus"] = tour.menus()
        found["tracks"] = tracks = list(named_files("tracks")) if everything else ["split-s"]
        for name, quality in zip(tracks, cycle(Quality)):
            tour.fly(name, quality)
        found["maps"] = maps = map_ids() if everything else ()
        for name in set(maps) - {dronesim.load_track(track).map for track in tracks}:
            tour.look_at(name)
    if everything:
        found["drones"] = [name for name in named_files("drones") if dronesim.load_drone(name).mass > 0]
        found["lessons"] = [name for name, path in named_files("lessons").items() if load_lesson(path)]
        found["parts"] = list(shipped_parts())
    print(json.dumps(found | {"told": sorted(tour.told)}))


if __name__ == "__main__":
    main()
