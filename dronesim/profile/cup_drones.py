"""The drones that a pilot may bring to a cup: those of its class whose every part they own."""

from contextlib import suppress

from dronesim.game.cups import Cup
from dronesim.garage.build import BuiltDrone
from dronesim.garage.files import load_drone
from dronesim.garage.parts import Part
from dronesim.profile.account import Account
from dronesim.profile.bests import drone_class
from dronesim.storage.errors import InputError
from dronesim.storage.folders import named_files


class CupDrones:
    """The shipped and the pilot's own builds, read once. What is owned is asked afresh."""

    def __init__(self, account: Account) -> None:
        self._account, self._builds = account, dict[str, BuiltDrone]()
        for name, path in named_files("drones").items():
            with suppress(InputError):  # The list of drones says what is wrong with one.
                if isinstance(drone := load_drone(path), BuiltDrone):
                    self._builds[name] = drone

    def owned(self, cup: Cup) -> dict[str, BuiltDrone]:
        """By id, with the cup's own drone first."""
        wanted = drone_class(self._builds[cup.drone])
        builds = {cup.drone: self._builds[cup.drone]} | self._builds
        return {
            n: each for n, each in builds.items() if drone_class(each) == wanted and not self._account.missing(each.kit)
        }

    def to_buy(self, cup: Cup) -> list[Part]:
        """The parts of the cup's own drone that the pilot lacks."""
        return self._account.missing(self._builds[cup.drone].kit)

    def price(self, cup: Cup) -> int:
        return sum(part.price for part in self.to_buy(cup))
