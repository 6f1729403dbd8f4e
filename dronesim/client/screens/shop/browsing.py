"""Which parts the shop lists, in what order, and how each stands with the pilot's drones."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dronesim.client.parts import part_facts
from dronesim.garage.build import Build
from dronesim.garage.catalogue import Catalogue
from dronesim.garage.files import read_drone_file
from dronesim.garage.fitting import Misfit, misfits
from dronesim.garage.library import is_own
from dronesim.garage.parts import Kit, Part, PartKind
from dronesim.profile.account import Account
from dronesim.storage.errors import InputError
from dronesim.storage.folders import named_files


class Order(StrEnum):
    CHEAPEST = "Cheapest"
    DEAREST = "Dearest"
    LIGHTEST = "Lightest"
    HEAVIEST = "Heaviest"
    NAME = "Name"


class Show(StrEnum):
    ALL = "All"
    OWNED = "Owned"
    AFFORDABLE = "Affordable"


_KEYS: dict[Order, Callable[[Part], float]] = {
    Order.CHEAPEST: lambda part: part.price,
    Order.DEAREST: lambda part: -part.price,
    Order.LIGHTEST: lambda part: part.mass_g,
    Order.HEAVIEST: lambda part: -part.mass_g,
    Order.NAME: lambda _: 0,
}


@dataclass(frozen=True, slots=True)
class Query:
    kind: PartKind | None = PartKind.FRAME  # None is every kind.
    search: str = ""
    order: Order = Order.CHEAPEST
    show: Show = Show.ALL
    fitting: bool = False


def listed(catalogue: Catalogue, query: Query, wallet: Account, kit: Kit | None) -> list[Part]:
    """`kit` is the current drone's, if it is made of parts."""
    words = _plain(query.search).split()
    parts = [
        part
        for part in catalogue.values()
        if query.kind in (None, part.kind)
        and _shows(query.show, part, wallet)
        and not (query.fitting and kit and swap_misfits(kit, part))
        and (not words or all(map(_description(part).__contains__, words)))
    ]
    return sorted(parts, key=lambda part: (_KEYS[query.order](part), part.name.casefold()))


def swap_misfits(kit: Kit, part: Part) -> list[Misfit]:
    """What would be wrong with this part in place of the kit's own."""
    swap: dict[str, Any] = {part.kind: part}
    return misfits(kit._replace(**swap))


def builds_using(part: Part) -> list[str]:
    """The names of the pilot's saved builds."""
    names = []
    for name, path in named_files("drones").items():
        with suppress(InputError):  # The list of drones says what is wrong with such a file.
            build = read_drone_file(path)
            if isinstance(build, Build) and getattr(build.parts, part.kind).strip().lower() == part.id and is_own(name):
                names.append(name)
    return names


def _shows(show: Show, part: Part, wallet: Account) -> bool:
    if show is Show.AFFORDABLE:
        return wallet.sandbox or (not wallet.owns(part.id) and part.price <= wallet.credits)
    return show is Show.ALL or part.id in wallet.part_ids


def _description(part: Part) -> str:
    return _plain(" ".join((part.name, part.id, part.kind.label, *(value for _, value in part_facts(part)))))


def _plain(text: str) -> str:
    return text.casefold().replace("×", "x").replace(",", ".").replace("–", "-")
