"""Every input device in one place: which of them flies, and what their presses command."""

from collections.abc import Callable, Sequence

from dronesim.controls.bindings import Control, Key, commands_for
from dronesim.controls.commands import Command
from dronesim.controls.dispatcher import Dispatcher
from dronesim.controls.joystick import Joystick
from dronesim.controls.keyboard import Keyboard
from dronesim.controls.layouts import known_profile
from dronesim.controls.notices import Notices
from dronesim.controls.profile import DeviceInfo, DeviceProfile

Source = Keyboard | Joystick


class Hub:
    """The device that was picked up last flies. A key can still arm a radio that has no arm switch."""

    def __init__(self, notices: Notices, profile_for: Callable[[DeviceInfo], DeviceProfile] = known_profile) -> None:
        self.dispatcher = Dispatcher()
        self.keyboard = Keyboard()
        self.joysticks: dict[int, Joystick] = {}
        self.source: Source = self.keyboard
        self.locked = False  # While set, no other device can take the sticks.
        self._in_hand = False  # The source was used, not merely plugged in.
        self._notices = notices
        self._profile_for = profile_for

    @property
    def link_lost(self) -> bool:
        return self.source is not self.keyboard and self.source not in self.joysticks.values()

    def attach(self, device: int, info: DeviceInfo) -> None:
        """SDL may announce a device twice, and its removal too."""
        if device in self.joysticks:
            return
        joystick = self.joysticks[device] = Joystick(info, self._profile_for(info))
        if joystick.fault:
            self._notices.post(f"{info.name} cannot fly: {joystick.fault}")
        elif joystick.profile.guessed:
            self._notices.post(f"{info.name} is not a known device: move a stick to fly it as an AETR radio")
        else:
            self._notices.post(f"{info.name} connected")
        is_back = self.link_lost and isinstance(self.source, Joystick) and self.source.info.identity == info.identity
        is_free = self.link_lost or not (self._in_hand or self.locked)
        if is_back or (is_free and not joystick.fault and not joystick.profile.guessed):
            self.source = joystick

    def detach(self, device: int) -> None:
        if joystick := self.joysticks.pop(device, None):
            self._notices.post(f"{joystick.name} disconnected")
            if joystick is self.source and not (self._in_hand or self.locked):
                self.source = self.keyboard

    def key(self, name: str, *, pressed: bool) -> None:
        commands = commands_for(self.keyboard.bindings, Key(name), pressed=pressed)
        is_stick = self.keyboard.key(name, pressed=pressed)
        arms_alone = Command.TOGGLE_ARM in commands and (self.link_lost or not self._in_hand)
        if pressed and (is_stick or arms_alone):
            self._pick_up(self.keyboard)
        self.dispatcher.dispatch(commands)

    def switch(self, device: int, control: Control, *, pressed: bool) -> None:
        """A button, a hat's direction or a range of an axis has changed."""
        joystick = self.joysticks.get(device)
        if joystick is None or pressed == (control in joystick.held):
            return
        (joystick.held.add if pressed else joystick.held.discard)(control)
        commands = commands_for(joystick.bindings, control, pressed=pressed)
        if Command.ARM in commands or Command.TOGGLE_ARM in commands or (commands and joystick is self.source):
            self._pick_up(joystick)
        # Pedals, a wheel or a spare radio must not disarm somebody else's flight.
        if joystick is self.source or not (self.locked or joystick.profile.guessed):
            self.dispatcher.dispatch(commands)

    def axes(self, device: int, readings: Sequence[float]) -> None:
        if joystick := self.joysticks.get(device):
            changes = joystick.read(readings)
            if joystick.was_moved():
                self._pick_up(joystick)
            for control, pressed in changes:
                self.switch(device, control, pressed=pressed)

    def _pick_up(self, source: Source) -> None:
        if source is self.source or not self.locked or self.link_lost:
            self.source, self._in_hand = source, True
