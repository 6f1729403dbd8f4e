"""Connects the devices to a flight: sticks, arming, flight modes and the failsafe."""

from functools import partial

from dronesim.controls.commands import MODE_COMMANDS, Command
from dronesim.controls.dispatcher import Context
from dronesim.controls.gestures import CLOSED, NEAR, StickGesture, posture
from dronesim.controls.input_manager import InputManager, Source
from dronesim.controls.joystick import Joystick
from dronesim.controls.notices import Notices
from dronesim.controls.profile import ThrottleStyle
from dronesim.flight.arming import Refusal, arming_refusal
from dronesim.flight.gains import duty_offset
from dronesim.flight.rates import throttle_floor
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.pilot.assist import Assist

MODE_NAMES = {
    Mode.ALTHOLD: "Altitude hold",
    Mode.ANGLE: "Angle",
    Mode.HORIZON: "Horizon",
    Mode.ACRO: "Acro",
    Mode.DIRECT: "Direct",
}
ASSISTED = "Assisted"  # Altitude hold with the beginner's assist.
MODE_CYCLE = (Mode.ALTHOLD, Mode.ANGLE, Mode.HORIZON, Mode.ACRO)
# A switch stays where it is put, so what it says must be heard on any screen.
SWITCH_COMMANDS = (Command.DISARM, Command.END_TURTLE, *MODE_COMMANDS)
RESTING_SPEED = 0.5  # m/s.


class PlayerController:
    """A person's controls over one flight."""

    def __init__(
        self, flight: Flight, inputs: InputManager, notices: Notices, mode: Mode | None, *, autopilot: bool
    ) -> None:
        """Connect the devices to a flight. With no `mode`, each device flies in its own."""
        self.flight, self.autopilot = flight, autopilot
        self.sticks = Sticks()
        self.softening = 1.0  # Multiplies roll, pitch and yaw.
        self.assisted = False  # Whether altitude hold has the beginner's assist.
        self.freestyle = False  # Whether that mode's gestures are read.
        self._assist: Assist | None = None
        self._inputs, self._notices, self._asked_mode = inputs, notices, mode
        self._source: Source | None = None
        self._modes: dict[str, Mode] = {}  # What the pilot chose, by device.
        self._arm_when_safe = self._switch_on = self._yaw_is_arming = False
        self._follow_source()

    def listen(self, context: Context) -> None:
        if self.autopilot:
            return
        observers = {
            Command.ARM: self.arm,
            Command.DISARM: self.disarm,
            Command.TOGGLE_ARM: lambda: self.disarm() if self.flight.state.armed else self.arm(),
            Command.START_TURTLE: self._start_turtle,
            Command.END_TURTLE: self._end_turtle,
            Command.TOGGLE_TURTLE: lambda: self._end_turtle() if self.flight.turtle else self._start_turtle(),
            Command.NEXT_MODE: self._next_mode,
        }
        for command, observer in observers.items():
            context.subscribe(command, observer)
        for command, mode in MODE_COMMANDS.items():
            context.subscribe(command, partial(self._choose_mode, mode))

    def read(self, seconds: float) -> Sticks:
        """Sample the sticks for a frame of this length, and act on the switches and the link."""
        flight = self.flight
        self._inputs.read_gestures(seconds, turtle=flight.turtle, freestyle=self.freestyle, waiting=flight.held)
        if not self.autopilot:
            self._follow_source()
            self._move_keys(seconds)
            # A switch may have been turned off on a screen that dispatches nothing.
            was_on, self._switch_on = self._switch_on, self._inputs.source.arm_switch_on
            if self._inputs.link_lost or (was_on and not self._switch_on):
                self.disarm()
            if self._arm_when_safe and self._refusal() is None:
                self.arm()
        held = self._read_sticks()
        # Flown, the yaw that armed the drone would make it hop off the grid: a false start.
        self._yaw_is_arming &= held.yaw > NEAR and held.throttle <= CLOSED
        self.sticks = held = Sticks(held.roll, held.pitch, 0.0, held.throttle) if self._yaw_is_arming else held
        if (share := self.softening) != 1:
            self.sticks = Sticks(share * held.roll, share * held.pitch, share * held.yaw, held.throttle)
        self._inputs.locked = self.flight.state.armed and not self._at_rest()
        return self._with_assist(self.sticks)

    @property
    def warning(self) -> str | None:
        """Why the drone is not armed although the pilot would have it so."""
        if self.autopilot or self.flight.state.armed:
            return None
        if self._inputs.source.arm_switch_on or self._inputs.link_lost or self._inputs.source.fault:
            return self._refusal() or Refusal.SWITCH
        return None

    def arm(self, *, turtle: bool = False) -> None:
        self._follow_source()
        self._arm_when_safe = False
        if self.flight.state.armed:
            return
        self._inputs.keyboard.throttle = 0.0
        self._yaw_is_arming = not turtle and posture(self._read_sticks()) is StickGesture.ARM
        refusal = self._link_fault() or self.flight.arm(self._read_sticks(), turtle=turtle)
        if refusal and refusal != self.warning:
            self._notices.post(refusal, topic="arming")

    def disarm(self) -> None:
        self._arm_when_safe = False
        if self.flight.state.armed:
            self.flight.disarm()

    def begin_run(self) -> None:
        """Follow a restart. With the arm switch left on, the drone arms as soon as the throttle is low."""
        self._inputs.keyboard.throttle = 0.0
        self._arm_when_safe = self._inputs.source.arm_switch_on

    def follow_rewind(self) -> None:
        """Take over where a rewind has left the drone. The keys' throttle goes back to where it was then."""
        self._inputs.keyboard.throttle = 0.0 if self.flight.held else self.flight.sticks.throttle
        self._arm_when_safe, self._assist = self._inputs.source.arm_switch_on, None

    def allow_respawn(self) -> bool:
        """Make ready for a respawn, or say why the pilot could not fly on from one."""
        if not self.autopilot and (fault := self._link_fault()):
            self._notices.post(fault, topic="arming")
            return False
        self._inputs.keyboard.throttle = 0.0
        return True

    @property
    def wanted_mode(self) -> Mode:
        """The flight mode that the pilot chose, which a flight that was taking no commands may have missed."""
        source = self._inputs.source
        return self._modes.get(source.name) or self._asked_mode or source.mode

    def _read_sticks(self) -> Sticks:
        inputs, flight = self._inputs, self.flight
        if inputs.link_lost:
            return Sticks()
        if flight.turtle and inputs.source is inputs.keyboard:
            return inputs.keyboard.turtle_sticks(flight.state.tilt_degrees)
        if (
            isinstance(inputs.source, Joystick)
            and inputs.source.profile.throttle_style is ThrottleStyle.CENTRE_IS_HOVER
        ):
            inputs.source.hover = min(self._hover_throttle(), 1.0)
        return inputs.source.sticks(flight.mode)

    @property
    def mode_name(self) -> str:
        """The flight's mode, as the menus call it."""
        mode = self.flight.mode
        return ASSISTED if self.assisted and mode is Mode.ALTHOLD else MODE_NAMES[mode]

    def _with_assist(self, sticks: Sticks) -> Sticks:
        flight = self.flight
        if not (self.assisted and flight.mode is Mode.ALTHOLD and flight.state.armed) or flight.turtle or flight.held:
            self._assist = None
            return sticks
        if self._assist is None or self._assist.drone is not flight.drone:
            self._assist = Assist(flight.drone)
        return self._assist.sticks(sticks, flight.state)

    def _move_keys(self, seconds: float) -> None:
        keyboard = self._inputs.keyboard
        keyboard.advance(seconds)
        if self.flight.state.armed and self.flight.mode is not Mode.ALTHOLD:
            keyboard.move_throttle(seconds)
            if self.flight.held and keyboard.throttle > 0:  # A ramp from zero would drop the drone out of the gate.
                keyboard.throttle = self._hover_throttle()

    def _follow_source(self) -> None:
        """Hand the flight to the device in use, which passes the arming checks like the one before it."""
        source = self._inputs.source
        if source is self._source or self.autopilot:
            return
        was_armed = self.flight.state.armed and self._source is not None and self._at_rest()
        self._source, self._switch_on = source, source.arm_switch_on
        self.disarm()
        self.flight.set_mode(self.wanted_mode)
        if was_armed:
            self.arm()

    def _link_fault(self) -> str | None:
        source = self._inputs.source
        if self._inputs.link_lost:
            return Refusal.NO_LINK
        return f"{source.name} cannot fly: {source.fault}" if source.fault else None

    def _refusal(self) -> str | None:
        flight = self.flight
        tune, tilt = flight.drone.tune, flight.state.tilt_degrees
        return self._link_fault() or arming_refusal(tune, flight.mode, self._read_sticks(), tilt, turtle=False)

    def _at_rest(self) -> bool:
        return self.flight.state.touching and self.flight.state.speed < RESTING_SPEED

    def _start_turtle(self) -> None:
        if self.flight.state.armed and not self._at_rest():
            self._notices.post("Turtle mode is for a drone that is down", topic="arming")
            return
        self.disarm()
        self.arm(turtle=True)

    def _end_turtle(self) -> None:
        if self.flight.turtle:
            self.disarm()
            self._arm_when_safe = self._inputs.source.arm_switch_on

    def _next_mode(self) -> None:
        mode = self.flight.mode
        self._choose_mode(MODE_CYCLE[(MODE_CYCLE.index(mode) + 1) % len(MODE_CYCLE) if mode in MODE_CYCLE else 0])

    def _choose_mode(self, mode: Mode) -> None:
        self._follow_source()
        if self.flight.mode is Mode.ALTHOLD:  # The keys' throttle takes over where the hold had it.
            self._inputs.keyboard.throttle = 0.0 if self._at_rest() else self._hover_throttle()
        self._modes[self._inputs.source.name] = mode
        self.flight.set_mode(mode)
        self._notices.post(f"{self.mode_name} mode", topic="mode")

    def _hover_throttle(self) -> float:
        """The throttle at which the drone hovers, for a straight throttle curve."""
        drone = self.flight.drone
        idle, floor = duty_offset(drone.tune), throttle_floor(drone.tune.rates)
        duty = drone.motor_volts(drone.hover_speed) / max(self.flight.state.volts, 1.0)
        return floor + (1 - floor) * (duty - idle) / (1 - idle)
