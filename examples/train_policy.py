"""Trains a small network to race Split-S by evolution, on the CPU, then races it in the game.

    uv run python examples/train_policy.py          # Train, save policy.npy, and fly laps in the PyBullet environment.
    uv run python examples/train_policy.py --race   # Race the saved policy in the window.
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np

import dronesim.envs  # noqa: F401 (registers the environment)

SEEN, HIDDEN = 28, 24
WEIGHTS = SEEN * HIDDEN + HIDDEN + HIDDEN * 4 + 4
PILOTS, NOISE, STEP_SIZE = 1024, 0.06, 0.04
GENTLE, HOVER = np.float32([0.7, 0.7, 0.5, 0.35]), np.float32([0, 0, 0, -0.52])


def act(weights: np.ndarray, observations: np.ndarray) -> np.ndarray:
    """Each row of weights is a network, and answers its own row of observations."""
    first, bias, second, offset = np.split(weights, np.cumsum([SEEN * HIDDEN, HIDDEN, HIDDEN * 4]), axis=1)
    hidden = np.tanh(observations[:, None] @ first.reshape(-1, SEEN, HIDDEN) + bias[:, None])
    return HOVER + GENTLE * np.tanh((hidden @ second.reshape(-1, HIDDEN, 4))[:, 0] + offset)


def train(minutes: float, threads: int = 1) -> np.ndarray:
    """Pairs of opposite changes fly from the same gate, and the weights move towards the better of each pair."""
    envs = gymnasium.make_vec("dronesim/Race-v0", PILOTS, start="random", threads=threads)
    random, began, generation = np.random.default_rng(0), time.monotonic(), 0
    weights, drift = np.zeros(WEIGHTS, np.float32), np.zeros(WEIGHTS, np.float32)
    weights[: SEEN * HIDDEN] = random.normal(0, 0.15, SEEN * HIDDEN)
    while (share := (time.monotonic() - began) / (60 * minutes)) < 1:
        changes = random.normal(size=(PILOTS // 2, WEIGHTS)).astype(np.float32)
        tried = weights + NOISE * (1 - 0.5 * share) * np.vstack([changes, -changes])
        gates = np.tile(random.integers(0, 8, PILOTS // 2), 2)
        observations, _ = envs.reset(seed=generation, options={"passed": gates})
        scores, flying, passed = np.zeros(PILOTS), np.ones(PILOTS, bool), gates
        for _ in range(120 + round(100 * share)):
            observations, rewards, ended, _, info = envs.step(act(tried, observations))
            passed = np.where(flying, info["gates"], passed)
            scores += flying * (rewards + (4 - 14 * share) * info["crashed"])  # Bold at first, careful later.
            flying &= ~ended
        scores += 5 * (passed - gates)
        gains = np.subtract(*scores.reshape(2, -1))
        slope = np.tanh(gains / (gains.std() + 1e-9)) @ changes
        drift = 0.8 * drift + 0.2 * slope / (slope.std() + 1e-9)
        weights += STEP_SIZE * (1 - 0.85 * share) * drift
        if (generation := generation + 1) % 20 == 0:
            print(f"{share:4.0%}  gates {(passed - gates).mean():4.1f}  crashed {1 - flying.mean():4.0%}", flush=True)
    return weights


def evaluate(weights: np.ndarray, episodes: int = 5) -> None:
    env = gymnasium.make("dronesim/Race-v0", laps=3)
    for seed in range(episodes):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, ended, truncated, info = env.step(act(weights[None], observation[None])[0])
            over = ended or truncated
        print(f"{info['laps']} laps, best {info['best_lap']:.2f} s{', crashed' if info['crashed'] else ''}")


def race(weights: np.ndarray) -> None:
    from dronesim.client.rivals import race_against
    from dronesim.envs.policy_pilot import policy_pilot

    race_against("split-s", {"Policy": policy_pilot(lambda observation: act(weights[None], observation[None])[0])})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--policy", type=Path, default=Path("policy.npy"))
    parser.add_argument("--race", action="store_true")
    arguments = parser.parse_args()
    if arguments.race:
        race(np.load(arguments.policy))
    else:
        np.save(arguments.policy, train(arguments.minutes))
        evaluate(np.load(arguments.policy))
