"""The environments' arguments, copies and partial resets."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import dronesim.envs  # noqa: F401
from dronesim.envs.parallel import parallel_env
from dronesim.envs.policy_pilot import policy_pilot

ID = "dronesim/Race-v0"
ACTION = np.float32([0.1, 0.2, 0, -0.6])
MAKERS = {
    "single": lambda **options: gymnasium.make(ID, **options),
    "vector": lambda **options: gymnasium.make_vec(ID, 4, **options),
    "parallel": lambda **options: parallel_env(racers=4, **options),
}
MASK = np.array([False, True, False, True])


def flown_on(kind, env, steps):
    """Through the ends of episodes, as text that differs if any number does."""
    results = []
    for _ in range(steps):
        if kind == "parallel":
            results.append(env.step(dict.fromkeys(env.agents, ACTION)) if env.agents else env.reset())
        else:
            results.append(env.step(np.broadcast_to(ACTION, env.action_space.shape)))
            if kind == "single" and any(results[-1][2:4]):
                results.append(env.reset())
    with np.printoptions(floatmode="unique"):
        return repr(results)


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deep", "pickle"])
@pytest.mark.parametrize("kind", MAKERS)
def test_a_copied_environment_goes_on_identically(kind, copier):
    env = copier(MAKERS[kind](seconds=0.3, randomize=0.1))
    env.reset(seed=1)
    flown_on(kind, env, 5)
    twin = copier(env)
    expected = flown_on(kind, env, 30)
    env.close()
    assert flown_on(kind, twin, 30) == expected


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ticks", 2.5),
        ("ticks", None),
        ("laps", 1.5),
        ("seconds", None),
        ("randomize", "0.1"),
        ("drone", 5),
        ("track", 5),
    ],
)
def test_a_bad_argument_is_refused_when_the_environment_is_made(kind, name, value):
    with pytest.raises((TypeError, ValueError), match=f"{name} must be"):
        MAKERS[kind](**{name: value})


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: gymnasium.make(ID, render_mode="rgb_array", size=(64.5, 36)), "size"),
        (lambda: gymnasium.make(ID, render_mode="rgb_array", size=64), "size"),
        (lambda: gymnasium.make(ID, render_mode="rgb_array", camera="selfie"), "camera"),
        (lambda: gymnasium.make_vec(ID, 4, threads=1.5), "threads"),
        (lambda: parallel_env(racers=2.5), "racers"),
        (lambda: policy_pilot(lambda observation: ACTION, ticks=2.5), "ticks"),
        (lambda: policy_pilot(None), "policy"),
    ],
)
def test_so_are_the_arguments_of_only_one(make, name):
    with pytest.raises((TypeError, ValueError), match=f"{name} must be"):
        make()


@pytest.mark.parametrize("kind", MAKERS)
def test_whole_numbers_of_other_types_do_the_same(kind):
    envs = [MAKERS[kind](ticks=ticks, laps=laps) for ticks, laps in ((10, 2), (np.int16(10), 2.0), (10.0, np.int64(2)))]
    for env in envs:
        env.reset(seed=0)
    assert len({flown_on(kind, env, 3) for env in envs}) == 1


def under_way(**options):
    envs = MAKERS["vector"](**options)
    envs.reset(seed=0)
    flown_on("vector", envs, 4)
    return envs


@pytest.mark.parametrize("options", [{}, {"randomize": 0.2, "start": "random"}])
def test_a_reset_mask_restarts_only_its_episodes(options):
    envs, untouched = under_way(**options), under_way(**options)
    _, info = envs.reset(seed=7, options={"reset_mask": MASK, "passed": [1, 2, 3, 4]})
    assert (envs.fleet.state.time == 0).tolist() == info["_gates"].tolist() == MASK.tolist()
    assert info["gates"][MASK].tolist() == [2, 4]
    ours, theirs = (each.step(np.tile(ACTION, (4, 1)))[0] for each in (envs, untouched))
    assert (ours != theirs).any(axis=1).tolist() == MASK.tolist()


def test_a_reset_mask_takes_the_place_of_the_automatic_reset():
    envs = under_way(seconds=0.08)
    envs.reset(options={"reset_mask": MASK})
    flown_on("vector", envs, 1)
    assert (envs.fleet.state.time > 0).tolist() == MASK.tolist()


def test_the_first_reset_must_be_of_every_episode():
    envs = MAKERS["vector"](start="random")
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": MASK})
    masked, _ = envs.reset(seed=3, options={"reset_mask": np.ones(4, bool)})
    assert masked.tolist() == envs.reset(seed=3)[0].tolist()


@pytest.mark.parametrize(
    "options",
    [*({"reset_mask": mask} for mask in (MASK.tolist(), MASK.astype(int), MASK[:3], MASK & False)), {"passed": 1.5}],
)
def test_a_refused_reset_changes_nothing(options):
    envs, untouched = under_way(seconds=0.2, start="random"), under_way(seconds=0.2, start="random")
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        envs.reset(seed=9, options=options)
    assert flown_on("vector", envs, 10) == flown_on("vector", untouched, 10)
