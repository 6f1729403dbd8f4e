"""Seeded random input, all of it through SDL's event queue and virtual joysticks."""

import ctypes
import random
from collections import Counter, deque
from pathlib import Path

import pygame

from dronesim.client.sdl_video import library
from dronesim.client.shell.canvas import units
from dronesim.client.ui.text_entry import set_clipboard_text
from dronesim.flight.sticks import Sticks
from tools.client_rig import Rig, VirtualJoystick, VirtualRadio
from tools.screen_kinds import kind_of

FRAMES = (0.0, 1 / 240, 1 / 60, 1 / 60, 1 / 60, 1 / 30, 1 / 30, 0.1, 0.1, 0.5)  # s.
MENU_KEYS = ("up", "down", "left", "right", "left", "right", "return", "tab", "space", "page up", "page down")
OTHER_KEYS = (
    *"abcdefghijklmnopqrstuvwxyz1234567890-=[],./",
    *("escape", "backspace", "delete", "home", "end", "left shift", "left ctrl", "left alt", "f1", "f5", "f6", "f11"),
)
TEXTS = (
    *("", " ", "a", "Wasp", "0", "-1", "1e308", "-1e-320", "nan", "inf", "3,5", "99999999999999999999", "٣", "²", "."),
    *("..", "../up", "a/b", "a\\b", "CON", "nul.toml", "~", "%s %(x)s {0} {x", "'; --", '"', "=1+1", "[::", "a:0"),
    *("日本語", "Ünïçødé", "🚁🏁", "\u202eright", "e\u0301\u0301", "\u200b", "İß", "\ufeff", "\U0010ffff", "a\tb\nc"),
    *("W" * 400, "語" * 400, "set p_roll = 250\nset roll_srate = 0", "set rates_type = x\nrateprofile 9", "{}", "[1]"),
)
SIZES = ((320, 180), (320, 180), (384, 216), (64, 64), (200, 320), (480, 100), (333, 187))
WAYS_OUT = ("Back", "Quit", "Leave", "Main menu", "Resume", "Leave the room", "Leave the match")


class Hands:
    def __init__(self, rig: Rig, chance: random.Random, files: list[Path], clicks: Counter) -> None:
        self.rig, self._chance, self._files, self._clicks = rig, chance, files, clicks
        self.done: deque[str] = deque(maxlen=12)
        self._sticks: dict[str, VirtualJoystick] = {}
        self._deeds = {
            self._click: 30, self._menu_key: 12, self._key: 12, self._hold: 5, self._drag: 10, self._wheel: 4,
            self._type: 2, self._paste: 1, self._resize: 1, self._drop: 0.7, self._plug: 2, self._waggle: 7,
            self._flurry: 3, self._blur: 0.5, self._pause: 3,
        }  # fmt: skip

    def act(self) -> None:
        if self.rig.top.takes_text and self._chance.random() < 0.6:
            deed = self._answer
        else:
            (deed,) = self._chance.choices(list(self._deeds), list(self._deeds.values()))
        self.done.append(f"{kind_of(self.rig.top).__name__}{deed.__name__}")
        deed()
        self._frame()

    def let_go(self) -> None:
        self.rig.hold()
        while self._sticks:
            self._sticks.popitem()[1].unplug()

    def _frame(self) -> None:
        self.rig.frame(seconds=self._chance.choice(FRAMES))

    def _post(self, kind: int, **details: object) -> None:
        self.done[-1] += f" {pygame.event.event_name(kind)}{str(list(details.values()))[:40]}"
        pygame.event.post(pygame.Event(kind, **details))

    def _anywhere(self) -> tuple[int, int]:
        """A drag can end outside the window."""
        width, height = self.rig.app.window.size
        return self._chance.randint(-9, width + 9), self._chance.randint(-9, height + 9)

    def _on_a_widget(self) -> tuple[int, int]:
        """Those that have had the fewest clicks are the likeliest."""
        top, chance = self.rig.top, self._chance
        widgets = [widget for widget in top.ui.widgets if widget.shown] if hasattr(top, "ui") else []
        if not widgets:
            return self._anywhere()
        weights = [(0.1 if w.label in WAYS_OUT else 1) / (1 + self._clicks[kind_of(top), w.id]) ** 2 for w in widgets]
        (widget,) = chance.choices(widgets, weights)
        self._clicks[kind_of(top), widget.id] += 1 / max(len(widget.parts), 1)
        self.done[-1] += f" {widget.label[:30]!r}"
        rect, scale = widget.seen, units(self.rig.app.window.size)[0]
        return round(scale * (rect.x + chance.uniform(0.05, 0.95) * rect.width)), round(scale * rect.centre[1])

    def _move(self, to: tuple[int, int], held: int = 0) -> None:
        way = self._chance.randint(-60, 60), self._chance.randint(-60, 60)
        pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=to, rel=way, buttons=(held == 1, held == 2, held == 3)))

    def _click(self) -> None:
        self._move(at := self._on_a_widget() if self._chance.random() < 0.85 else self._anywhere())
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self._post(kind, pos=at, button=1)

    def _drag(self) -> None:
        """A key may be struck on the way."""
        chance = self._chance
        self._move(at := chance.choice((self._on_a_widget, self._anywhere))())
        self._post(pygame.MOUSEBUTTONDOWN, pos=at, button=(button := chance.choice((1, 1, 1, 1, 2, 3, 3, 6))))
        for _ in range(2):
            self._frame()
            self._move(at := self._anywhere(), button)
            if chance.random() < 0.2:
                self._key()
        self._frame()
        self._post(pygame.MOUSEBUTTONUP, pos=at, button=button)

    def _wheel(self) -> None:
        self._move(self._anywhere())
        turn = self._chance.choice((-40, -3, -1, 0, 1, 3, 40))
        self._post(pygame.MOUSEWHEEL, y=turn, x=0, precise_x=0.0, precise_y=float(turn), flipped=False)

    def _strike(self, name: str, held: int = 0) -> None:
        self.done[-1] += f" {name}/{held}"
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(kind, key=pygame.key.key_code(name), mod=held, scancode=0, unicode=""))

    def _menu_key(self) -> None:
        self._strike(self._chance.choice(MENU_KEYS))

    def _key(self) -> None:
        """A few at once, since most mean nothing on most screens."""
        for _ in range(3):
            if self._chance.random() < 0.25:
                self._strike(self._chance.choice("acdesvxyzz"), pygame.KMOD_LCTRL | (self._chance.random() < 0.2))
            else:
                self._strike(self._chance.choice(OTHER_KEYS), self._chance.choice((0, 0, 0, pygame.KMOD_LSHIFT)))

    def _hold(self) -> None:
        keys = self._chance.sample((*"wwasdzf", "up", "down", "left", "right", "left shift"), self._chance.randrange(4))
        self.done[-1] += f" {keys}"
        self.rig.hold(*keys)
        self._pause()

    def _text(self) -> str:
        return "".join(self._chance.choices(TEXTS, k=self._chance.choice((1, 1, 1, 2))))

    def _type(self) -> None:
        self._post(self._chance.choice((pygame.TEXTINPUT, pygame.TEXTINPUT, pygame.DROPTEXT)), text=self._text())

    def _answer(self) -> None:
        self._strike("a", pygame.KMOD_LCTRL)
        self._post(pygame.TEXTINPUT, text=self._text())
        self._frame()
        self._strike("return")

    def _paste(self) -> None:
        set_clipboard_text(self._text())
        self._strike("v", pygame.KMOD_LCTRL)

    def _resize(self) -> None:
        resize(self._chance.choice(SIZES))

    def _drop(self) -> None:
        path = self._chance.choice(self._files)
        self.done[-1] += f" {path.name}"
        pygame.event.post(pygame.Event(pygame.DROPFILE, file=str(path)))

    def _plug(self) -> None:
        self.plug(*self._chance.choices(("radio", "pad", "unknown", "stranger"), (8, 8, 1, 1)))

    def plug(self, kind: str) -> None:
        """Or unplug it, if it is in."""
        makers = {
            "radio": lambda: VirtualRadio(self._chance.choice((-1, -1, 1)), self._chance.choice((-1, 1))),
            "pad": lambda: VirtualJoystick("Virtual pad", 6, 15, 1, as_pad=True),
            "unknown": lambda: VirtualJoystick(f"Home-made box {self._chance.randrange(10**6)}", 6, 8),
            "stranger": lambda: VirtualJoystick("Odd/stick ☃", self._chance.choice((0, 2, 5, 9)), 3, 1),
        }
        self.done[-1] += f" {kind}"
        if kind in self._sticks:
            self._sticks.pop(kind).unplug()
        else:
            self._sticks[kind] = makers[kind]()

    def _waggle(self) -> None:
        chance = self._chance
        for stick in self._sticks.values():
            for axis in range(6):
                stick.axis(axis, chance.choice((-1, 0, 0, 1, chance.uniform(-1, 1))))
            stick.button(button := chance.randrange(15), True)
            stick.hat(0, chance.choice((0, 0, 1, 2, 4, 8, 3)))
            self._frame()
            self._pause()
            stick.button(button, False)
            stick.hat(0, 0)
            if isinstance(stick, VirtualRadio):
                stick.sticks(Sticks())
            else:
                for axis in range(4):
                    stick.axis(axis, 0)

    def _flurry(self) -> None:
        """Several things between two frames, as after a stall."""
        for deed in self._chance.choices((self._click, self._menu_key, self._key, self._plug, self._drop), k=4):
            deed()

    def _blur(self) -> None:
        self._post(self._chance.choice((pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED, pygame.WINDOWLEAVE)))

    def _pause(self) -> None:
        for _ in range(self._chance.randrange(12)):
            self.rig.frame(drawn=False, seconds=0.05)


def resize(size: tuple[int, int]) -> None:
    sdl = library()
    sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
    sdl.SDL_SetWindowSize(ctypes.c_void_p(sdl.SDL_GL_GetCurrentWindow()), *size)
