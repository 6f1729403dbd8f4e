"""A flight as a CSV table, written as it is flown."""

from pathlib import Path

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.physics.state import State
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError

TELEMETRY_TICKS = 10
COLUMNS = "t,x,y,z,vx,vy,vz,qx,qy,qz,qw,wx,wy,wz,rotor1,rotor2,rotor3,rotor4,volts,amps,roll,pitch,yaw,throttle,armed"
ROW_FORMAT = (
    ",".join(["%.3f"] + ["%.5f"] * 6 + ["%.7f"] * 4 + ["%.5f"] * 3 + ["%.1f"] * 4 + ["%.3f"] * 2 + ["%g"] * 5) + "\n"
)


class Telemetry:
    """Writes a telemetry file, which takes its name on closing. A path that cannot be written is refused at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._draft = replacing(path)
        self._stream = self._draft.__enter__()
        self._stream.write(f"{COLUMNS}\n".encode())
        self._last_tick = -1

    def write(self, tick: int, state: State, sticks: Sticks) -> None:
        if tick <= self._last_tick:
            return
        self._last_tick = tick
        vectors = (state.position, state.velocity, state.attitude, state.body_rates, state.rotor_speeds)
        rest = (state.volts, state.amps, sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle, state.armed)
        row = ROW_FORMAT % (tick / TICKS_PER_SECOND, *(value for vector in vectors for value in vector.tolist()), *rest)
        try:
            self._stream.write(row.encode())
        except OSError as error:
            raise InputError(self._path, f"cannot be written: {error.strerror or error}") from error

    def close(self) -> None:
        self._draft.__exit__(None, None, None)
