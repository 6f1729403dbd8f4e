import warnings
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pytest import approx

import dronesim.envs  # noqa: F401
from dronesim import Sticks, Track, load_drone
from dronesim.course.objects import Kind, Placed
from dronesim.envs.parallel import parallel_env
from dronesim.envs.policy_pilot import policy_pilot
from dronesim.envs.task import CRASH_REWARD, GATE_REWARD
from dronesim.game.flight import Flight
from tests.opengl import need_opengl

ID = "dronesim/Race-v0"
AHEAD = Track(
    route=("a", "b"),
    circuit=False,
    objects=tuple(Placed(id=name, kind=Kind.WAYPOINT, position=(x, 0, 1)) for name, x in (("a", 5), ("b", 9))),
)
FORWARD = np.float32([0, 0.5, 0, 0])  # In altitude hold.


@pytest.mark.parametrize("options", [{}, {"action": "motors", "start": "random", "randomize": 0.1}])
def test_gymnasium_s_checker_has_nothing_to_say(options):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(gymnasium.make(ID, size=(64, 36), **options).unwrapped, skip_render_check=bool(options))


def test_pettingzoo_s_checks_pass():
    parallel_api_test(parallel_env(racers=3, seconds=1), num_cycles=100)
    parallel_seed_test(lambda: parallel_env(racers=2, randomize=0.1))


@pytest.mark.parametrize("action", ["sticks", "motors"])
def test_the_single_and_vector_environments_agree(action):
    single, vector = (
        gymnasium.make(ID, track=AHEAD, action=action),
        gymnasium.make_vec(ID, 3, track=AHEAD, action=action),
    )
    assert vector.reset(seed=0)[0][1] == approx(single.reset(seed=0)[0], abs=1e-5)
    command = np.float32([0.1, 0.3, -0.2, -0.3] if action == "sticks" else [-0.4, -0.41, -0.4, -0.41])
    for _ in range(15):
        one, many = single.step(command), vector.step(np.tile(command, (3, 1)))
        assert many[0][1] == approx(one[0], abs=0.02)
        assert many[1][1] == approx(one[1], abs=0.002)


@pytest.mark.parametrize("track", ["split-s", "forest-river"])
def test_each_vector_step_is_what_the_fleet_s_states_before_and_after_give(track):
    count, random = 70, np.random.default_rng(0)
    envs = gymnasium.make_vec(ID, count, track=track, start="random", randomize=0.1, seconds=1.2)
    envs.reset(seed=0)
    aims, restarting, seen = envs.task.rules.gates[:, :3], np.zeros(count, bool), Counter()
    # Some start in front of a gate, and one is too far away.
    ways = envs.task.rules.gates[1, 3:6]
    envs.fleet.place(aims[1] - ways, 10 * ways, which=range(10), passed=1)
    envs.fleet.place((0, 0, 5000), which=[10])
    for _ in range(100):
        before = envs.fleet.state
        actions = random.uniform((-1, -1, -1, -1), (1, 1, 1, -0.4), (count, 4))
        observations, rewards, ended, truncated, info = envs.step(actions)
        after = envs.fleet.state
        earlier, later = (np.linalg.norm(aims[before.passed % len(aims)] - s.position, axis=1) for s in (before, after))
        lost, gates = ~after.alive | (later > envs.task.rules.farthest), after.passed - before.passed
        earned = earlier - later + GATE_REWARD * gates + CRASH_REWARD * lost
        assert rewards == approx(np.where(restarting, 0, earned), abs=1e-9)
        assert (ended == (lost & ~restarting)).all()
        assert (truncated == (~ended & (after.time > 1.199))).all()
        assert ((after.time == 0) == restarting).all()
        assert np.abs(observations - envs.task.observe(after, after.passed)).max() < 1e-5
        expected = {"gates": after.passed, "laps": after.laps, "best_lap": after.best_lap, "crashed": ~after.alive}
        assert all((info[name] == values).all() for name, values in expected.items())
        seen.update(gates=gates[~restarting].sum(), crashes=(~after.alive).sum(), truncated=truncated.sum())
        seen.update(strays=(ended & after.alive).sum())
        restarting = ended | truncated
    assert min(seen.values()) > 0


def test_a_vector_episode_with_no_time_limit_ends_at_the_finish():
    envs, ended = gymnasium.make_vec(ID, 1, track=AHEAD, mode="althold", seconds=np.inf), [False]
    envs.reset(seed=0)
    while not ended[0]:
        _, _, ended, truncated, info = envs.step([FORWARD])
        assert not truncated[0]
    assert (info["gates"][0], info["laps"][0], info["crashed"][0]) == (2, 1, False)
    assert info["best_lap"][0] == envs.fleet.state.best_lap[0] > 0


def test_the_next_gate_is_seen_in_the_body_frame():
    turned = Track(route=AHEAD.route, objects=AHEAD.objects, start=type(AHEAD.start)(yaw=90))
    observation, _ = gymnasium.make(ID, track=turned).reset(seed=0)
    assert observation[14:20] == approx([0, -1, 0.1, 0, -1, 0], abs=1e-5)


def test_reward_is_the_way_made_and_the_gates_passed():
    env, total, ended = gymnasium.make(ID, track=AHEAD, mode="althold"), 0, False
    env.reset(seed=0)
    while not ended:
        _, reward, ended, _, info = env.step(FORWARD)
        total += reward
    assert (info["gates"], info["laps"], info["crashed"]) == (2, 1, False)
    assert total == approx(9 + 2 * GATE_REWARD, abs=1.2)  # It goes through half a metre under each centre.


def test_the_step_after_an_ending_starts_that_episode_again():
    envs = gymnasium.make_vec(ID, 2, track=AHEAD, mode="althold", seconds=1)
    first, _ = envs.reset(seed=0)
    actions, ended = np.float32([[0, 0, 0, -1], [0, 0, 0, 0]]), [False]
    while not ended[0]:
        _, rewards, ended, truncated, info = envs.step(actions)
    assert (list(ended), list(info["crashed"]), rewards[0]) == (
        [True, False],
        [True, False],
        approx(CRASH_REWARD, 0.05),
    )
    observations, rewards, ended, truncated, _ = envs.step(actions)
    assert (observations[0] == first[0]).all()
    assert (rewards[0], ended[0], truncated[0]) == (0, False, False)
    while not truncated[1]:
        *_, truncated, _ = envs.step(actions)
    assert envs.fleet.state.time[1] == approx(1)


def test_randomisation_follows_the_seed():
    env = gymnasium.make(ID, randomize=0.2).unwrapped
    masses = [env.reset(seed=seed) and env.simulation.drone.mass for seed in (1, 2, 1)]
    assert masses[0] == masses[2] != masses[1]
    envs = gymnasium.make_vec(ID, 8, randomize=0.2)
    flights = [envs.reset(seed=seed) and envs.step(np.zeros((8, 4)))[0] for seed in (1, 2, 1)]
    assert (flights[0] == flights[2]).all()
    assert (flights[0] != flights[1]).any()
    assert flights[0][:, 2].std() > 0.02 * flights[0][:, 2].mean()


@pytest.mark.parametrize("action", [[0, 0, 0], [0, 0, np.nan, 0], [0, 0, 0, np.inf], "fast", [[0, 0, 0, 0]] * 3])
def test_a_bad_action_raises_a_clear_error(action):
    single, vector, several = gymnasium.make(ID).unwrapped, gymnasium.make_vec(ID, 2), parallel_env(racers=1)
    for env, given in ((single, action), (vector, [action] * 2), (several, {"racer_0": action})):
        env.reset(seed=0)
        with pytest.raises(ValueError, match="an action must"):
            env.step(given)


def test_the_picture_shows_sky_above_grass():
    need_opengl()
    env = gymnasium.make(ID, render_mode="rgb_array", size=(96, 54), camera="chase")
    env.reset(seed=0)
    picture = env.render()
    env.close()
    assert picture.shape == (54, 96, 3)
    assert (picture[:4].mean(axis=(0, 1)).argmax(), picture[-4:].mean(axis=(0, 1)).argmax()) == (2, 1)


@pytest.mark.parametrize("collisions", [True, False])
def test_racers_that_meet_crash_only_if_collisions_are_on(collisions):
    env, crashed = parallel_env(racers=2, track=AHEAD, mode="althold", seconds=1.5, collisions=collisions), False
    seen, _ = env.reset(seed=0)
    towards = {agent: [-0.5 * np.sign(observation[-5]), 0, 0, 0] for agent, observation in seen.items()}
    while env.agents:
        crashed |= any(info["crashed"] for info in env.step(towards)[4].values())
    assert crashed == collisions


def test_a_policy_flies_in_a_game_s_flight():
    def policy(observation):
        return [0, 0.5 * (observation[13] > 0.1), 0, 2 * (0.2 - observation[13])]

    with Flight(load_drone("racer-5"), AHEAD, "althold", laps=1, pilot=policy_pilot(policy)) as flight:
        flight.step(Sticks(), 7000)
    assert (flight.finished, flight.crashes) == (True, 0)
