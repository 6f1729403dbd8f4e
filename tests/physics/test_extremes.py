"""However a drone is built or thrown, it is refused with a reason or its numbers stay finite."""

import json
import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Fleet, InputError, Simulation, Sticks, load_drone
from dronesim.garage.figures import figures_of
from dronesim.garage.library import export_build
from dronesim.physics.placing import MAX_SPEED, MAX_SPIN
from dronesim.storage.folders import named_files
from tools.scenes import hard_sticks, in_vacuum

MEASURED = load_drone("neurobem")
PARTS = ("body", "propeller", "motor", "battery")


def changed(drone, part, **figures):
    return replace(drone, **{part: replace(getattr(drone, part), **figures)})


def thrown(flier, **motion):
    flier.place((0, 0, 5000), **motion)
    for sticks in hard_sticks(50):
        flier.step(Sticks(*sticks), 20)
    return flier.state


def is_sound(state):
    numbers = np.hstack([state.position, state.velocity, state.body_rates, state.rotor_speeds])
    return np.isfinite(numbers).all() and np.linalg.norm(state.attitude, axis=-1) == approx(1, abs=1e-3)


@pytest.mark.parametrize("speed", [0, MAX_SPEED])
@pytest.mark.parametrize("rates", [(200, 200, 200), (0, -MAX_SPIN, 30), (MAX_SPIN,) * 3])
def test_the_wildest_throw_stays_finite(rates, speed):
    for flier in (Fleet(list(named_files("drones"))), Simulation("whoop-65")):
        assert is_sound(thrown(flier, velocity=(speed, -speed, speed), body_rates=rates))


def test_a_fast_tumble_gains_no_energy_and_leaves_its_neighbour_alone():
    drone = in_vacuum(MEASURED)
    fleet, alone = Fleet(drone, 2), Fleet(drone, 1)
    fleet.place((0, 0, 5000), body_rates=[(1, 2, 3), (200, 200, 200)])
    alone.place((0, 0, 5000), body_rates=(1, 2, 3))
    for flier in (fleet, alone):
        flier.drive([0] * 4, 1000)
    assert np.square(fleet.state.body_rates[1]) @ drone.body.inertia < 1.05 * 200**2 * sum(drone.body.inertia)
    assert fleet.state.attitude[0].tolist() == alone.state.attitude[0].tolist()


def test_an_inertia_that_no_body_has_flies_finitely(samples):
    drone = load_drone(samples / "faulty-drones" / "inertia-10.toml")
    assert [is_sound(thrown(kind(drone), body_rates=(5, 5, 5))) for kind in (Fleet, Simulation)] == [True, True]


def test_any_one_figure_scaled_is_refused_or_flies_finitely():
    drones = []
    for part in PARTS:
        for name in getattr(MEASURED, part).__struct_fields__:
            for factor in (0, 1e-4, 0.03, 30, 1e4):
                figure = np.multiply(getattr(getattr(MEASURED, part), name), factor).tolist()
                try:
                    drones.append(changed(MEASURED, part, **{name: figure}))
                except ValueError:
                    continue
    assert len(drones) > 50
    assert is_sound(thrown(Fleet(drones), velocity=(30, 0, -10)))


@pytest.mark.parametrize(
    ("part", "name", "figure"),
    [
        ("body", "drag", (-0.01, 0.01, 0.01)),
        ("body", "mass", math.nan),
        ("body", "inertia", (1, 1, math.inf)),
        ("propeller", "drag", -1e-5),
        ("propeller", "thrust", 0),
        ("motor", "idle_amps", -1),
        ("battery", "resistance", -0.01),
        ("battery", "capacity_mah", -1000),
    ],
)
def test_an_impossible_figure_is_refused_in_python_as_in_a_file(part, name, figure):
    with pytest.raises(ValueError, match=f"{name} must be"):
        changed(MEASURED, part, **{name: figure})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("", "", "to turn at all"),
        ("idle_amps = 1000000.0", "idle_amps = 500", "cannot turn a motor"),
        ("idle_amps = 1000000.0", "idle_amps = 2\nmax_amps = 2", "limited to 2 A"),
        ("0.00347", "-0.00347", "drag"),
    ],
)
def test_a_file_that_cannot_fly_is_refused_with_the_cause(samples, tmp_path, old, new, cause):
    path = tmp_path / "mine.toml"
    path.write_text((samples / "faulty-drones" / "idle-amps.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        load_drone(path)


def test_a_drone_too_weak_to_lift_off_is_no_fault():
    assert "cannot lift off" in figures_of(changed(MEASURED, "motor", max_amps=1)).warnings[0]


def test_the_list_of_drones_leaves_out_a_build_whose_motors_cannot_turn(cli, home):
    stock, racer = list(named_files("drones")), load_drone("racer-5")
    (home / "parts").mkdir(parents=True)
    (home / "parts" / "esc.csv").write_text(
        "id,name,mass_g,price,look,mount,min_cells,max_cells,max_amps,resistance_ohm\n"
        f"feeble,Feeble,10,10,#38e1ff,{racer.kit.esc.mount},1,6,1,0.003\n"
    )
    export_build(replace(racer.build, parts=replace(racer.build.parts, esc="feeble")), home / "drones" / "mine.toml")
    result = cli("drones", "--json")
    assert result.returncode == 0
    assert [drone["id"] for drone in json.loads(result.stdout)] == stock
    assert "mine.toml" in result.stderr
    assert "limited to 1 A" in " ".join(result.stderr.split())
