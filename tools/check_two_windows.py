"""Two games, each on an X display of its own, go from the room list through a race to its results and back.

python -m tools.check_two_windows [--pictures FOLDER] [--size 960x540]

Only xdotool's mouse and keys work them. They find each other by zeroconf, held to the loopback address. Each game
writes down where its widgets and its drone are, so that the mouse and keys know where to go. Exits 1 if a step fails.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from PIL import ImageGrab

from dronesim.client.screens.title import open_title

PATIENCE = 120.0  # s for a step. Two software renderers may be sharing a busy machine.
# The gates are huge, so that keys can fly them at one frame a second.
DASH = """
format = 1
name = "Dash"
circuit = false
route = ["a", "b"]
objects = [
    { id = "a", kind = "gate", position = [8, 0, 20], size = [40, 40] },
    { id = "b", kind = "gate", position = [22, 0, 20], size = [40, 40] },
]
"""


def play(report, size):
    """The game as `dronesim` starts it."""
    from dronesim.cli.windowed import play, window_size
    from dronesim.client.flight.screen import FlightScreen
    from dronesim.client.screens.multiplayer.lobby import LobbyScreen
    from dronesim.client.shell.canvas import units
    from tools.screen_kinds import kind_of

    def write(app):
        top, scale = app.screens[-1], units(app.window.size)[0]
        widgets = top.ui.widgets if hasattr(top, "ui") and top.age > 1 else []
        seen = {"screen": kind_of(top).__name__, "text": getattr(top, "text", "")}
        seen["widgets"] = {each.label: [round(scale * part) for part in each.seen.centre] for each in widgets}
        if lobby := next((each.client.lobby for each in app.screens if isinstance(each, LobbyScreen)), None):
            seen |= {"ready": sum(each.ready for each in lobby.members), "track": lobby.track.name}
        if isinstance(top, FlightScreen) and (heat := top.session).board:
            state = heat.flight.state
            seen |= {"lit": heat.time > 1, "go": heat.time > heat.board.go, "armed": state.armed}
            seen["height"] = float(state.position[2])
        if results := getattr(top, "results", None):
            seen["results"] = [[each.rank, each.name, each.status, each.time] for each in results.standings]
        report.with_suffix(".new").write_text(json.dumps(seen))
        report.with_suffix(".new").replace(report)

    def open_screens(app):
        open_title(app)
        app.frame_callbacks.append(lambda: write(app))

    play(open_screens, window_size(size))


class Window:
    def __init__(self, stack, name, home, size, pictures):
        self.name, self._report, self._pictures = name, home / "seen.json", pictures
        home.mkdir(exist_ok=True)
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        stack.callback(server.terminate)
        self._display = f":{int(server.stdout.readline())}"
        self._environment = os.environ | {
            "DISPLAY": self._display,
            "DRONESIM_HOME": str(home),
            "DRONESIM_INTERFACES": "127.0.0.1",
            "SDL_AUDIODRIVER": "dummy",
            "SDL_VIDEODRIVER": "x11",
        }
        command = [sys.executable, "-m", "tools.check_two_windows", "--size", size, "--report", str(self._report)]
        self.game = stack.enter_context(subprocess.Popen(command, env=self._environment))
        stack.callback(self.game.kill)

    @property
    def seen(self):
        with suppress(FileNotFoundError):
            return json.loads(self._report.read_text())
        return {"screen": "", "widgets": {}}

    def do(self, *words):
        subprocess.run(
            ["xdotool", *map(str, words)], env=self._environment, check=True, timeout=30, capture_output=True
        )

    def wait(self, what, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds(seen := self.seen):
            if time.monotonic() > deadline or self.game.poll() is not None:
                self.picture("failed")
                sys.exit(f"{self.name} never got to {what}: {seen}")
            time.sleep(0.03)
        return seen

    def reach(self, screen):
        return self.wait(screen, lambda seen: seen["screen"] == screen)

    def click(self, label):
        place = self.wait(label, lambda seen: label in seen["widgets"])["widgets"][label]
        self.do("mousemove", *place, "click", 1)

    def picture(self, subject):
        if self._pictures:
            ImageGrab.grab(xdisplay=self._display).save(self._pictures / f"{subject}-{self.name}.png")

    def sign_in(self):
        self.reach("TitleScreen")
        self.do("search", "--pid", self.game.pid, "windowfocus")
        self.click("Multiplayer")
        self.click("Nickname")
        self.wait("the keyboard", lambda seen: "Done" in seen["widgets"])
        self.do("key", "ctrl+a", "type", self.name)
        self.wait("its name", lambda seen: seen["text"] == self.name)
        self.do("key", "Return")


def race(host, guest):
    both = host, guest
    for window in both:
        window.sign_in()
    host.click("Host a room")
    host.click("Open the room")
    host.click("Course")
    host.click("dash")
    guest.wait("the room", lambda seen: "Ana's room" in seen["widgets"])
    guest.picture("1-rooms")
    guest.click("Ana's room")
    guest.wait("the host's own track", lambda seen: seen.get("track") == "Dash")
    guest.click("I am ready")
    host.wait("a ready guest", lambda seen: seen.get("ready"))
    for window in both:
        window.picture("2-lobby")
    host.click("Start")
    for window in both:
        window.wait("the lights", lambda seen: seen.get("lit"))
        window.do("key", "space")
    host.picture("3-grid")
    for window in both:
        window.wait("the start", lambda seen: seen.get("go") and seen["armed"])
        window.do("keydown", "w")
        window.wait("the air", lambda seen: seen["height"] > 0.6)
        window.do("keyup", "w", "keydown", "Up")
    guest.picture("4-race")
    results = [window.reach("RoomResultsScreen")["results"] for window in both]
    for window in both:
        window.do("keyup", "Up")
        window.wait("the replay", lambda seen: "Watch replay" in seen["widgets"])
        window.picture("5-results")
    print(*results, sep="\n")
    if results[0] != results[1] or any(status != "finished" for _, _, status, _ in results[0]):
        sys.exit("The two did not both finish, with the same results")
    host.click("Everyone to the lobby")
    guest.reach("LobbyScreen")
    guest.click("Leave")
    guest.reach("Dialog")
    guest.click("Leave")
    guest.click("Ana's room")
    guest.reach("LobbyScreen")
    guest.picture("6-back")
    host.game.kill()
    print(guest.reach("Dialog")["text"])
    guest.wait("the message", lambda seen: "OK" in seen["widgets"])
    guest.picture("7-vanished")
    guest.click("OK")
    guest.reach("RoomsScreen")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each step")
    parser.add_argument("--size", default="960x540")
    parser.add_argument("--report", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.report:
        play(given.report, given.size)
        return
    if given.pictures:
        given.pictures.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "Ana" / "tracks").mkdir(parents=True)
        (folder / "Ana" / "tracks" / "dash.toml").write_text(DASH)
        race(*(Window(stack, name, folder / name, given.size, given.pictures) for name in ("Ana", "Ben")))
    print("Both windows went from the room list to the results and back")


if __name__ == "__main__":
    main()
