"""Trains a small network to race Split-S with PPO, in numpy on the CPU, then races it in the game.

uv run python examples/train_policy.py          # Train, save policy.npz, and fly laps in the PyBullet environment.
uv run python examples/train_policy.py --race   # Race the saved policy in the window.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import gymnasium
import numpy as np

import dronesim.envs  # noqa: F401 (registers the environment)

TICKS, DRONES, HORIZON, BATCH, EPOCHS = 40, 512, 32, 1024, 3
DISCOUNT, TRACE, CLIP = 0.98, 0.9, 0.2
REACH, HOVER = np.float32([0.6, 0.6, 0.5, 0.3]), np.float32([0, 0, 0, -0.55])
random = np.random.default_rng(0)


class Network:
    """Layers of tanh, and Adam. The last row of each layer's weights is its bias."""

    def __init__(self, layers: list[np.ndarray]) -> None:
        self.layers, self.moments = layers, [np.zeros((2, *layer.shape), np.float32) for layer in layers]

    @classmethod
    def new(cls, *widths: int) -> "Network":
        layers = [np.float32(random.normal(0, a**-0.5, (a + 1, b))) for a, b in pairwise(widths)]
        layers[-1] *= 0.01
        return cls(layers)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        self.inputs = [rows]
        for layer in self.layers[:-1]:
            self.inputs.append(np.tanh(self.inputs[-1] @ layer[:-1] + layer[-1]))
        return self.inputs[-1] @ self.layers[-1][:-1] + self.layers[-1][-1]

    def climb(self, slope: np.ndarray, rate: float) -> None:
        """Move the outputs of the last call up a slope."""
        for layer, rows, (mean, square) in zip(self.layers[::-1], self.inputs[::-1], self.moments[::-1], strict=True):
            gradient = np.vstack([rows.T @ slope, slope.sum(axis=0)])
            slope = slope @ layer[:-1].T * (1 - rows * rows)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer += rate * mean / (np.sqrt(square) + 1e-8)


def sticks(output: np.ndarray) -> np.ndarray:
    return HOVER + REACH * output.clip(-2, 2)


def train(minutes: float) -> Network:
    envs = gymnasium.make_vec("dronesim/Race-v0", DRONES, ticks=TICKS, start="random", laps=100, seconds=20)
    actor, critic = Network.new(28, 64, 64, 4), Network.new(28, 64, 64, 1)
    (observations, _), began, rounds = envs.reset(seed=0), time.monotonic(), 0
    while (share := (time.monotonic() - began) / (60 * minutes)) < 1:
        spread, rate, steps = 0.5 - 0.35 * share, 1.5e-3 * (1.05 - share), []
        for _ in range(HORIZON):
            noise, mean, seen = (
                spread * random.standard_normal((DRONES, 4), np.float32),
                actor(observations),
                observations,
            )
            observations, rewards, ended, truncated, info = envs.step(sticks(mean + noise))
            rewards += (3 - 13 * share) * info["crashed"]  # Bold at first, careful later.
            steps.append((seen, mean, noise, critic(seen)[:, 0], np.float32(rewards / 10), ended, ended | truncated))
        seen, means, noises, values, rewards, ended, over = map(np.array, zip(*steps, strict=True))
        gains = rewards + DISCOUNT * ~ended * np.vstack([values[1:], critic(observations).T]) - values
        for t in reversed(range(HORIZON - 1)):
            gains[t] += DISCOUNT * TRACE * ~over[t] * gains[t + 1]
        real = ~np.vstack([np.zeros(DRONES, bool), over[:-1]])  # The step after an ending is only a reset.
        seen, tried, noises, targets, gains = (a[real] for a in (seen, means + noises, noises, values + gains, gains))
        gains = np.float32((gains - gains.mean()) / gains.std())
        for _ in range(EPOCHS):
            for rows in np.array_split(random.permutation(len(seen)), len(seen) // BATCH):
                away = tried[rows] - actor(seen[rows])
                ratio = np.exp(((noises[rows] ** 2 - away**2).sum(axis=1) / (2 * spread**2)).clip(max=2))
                actor.climb(away * (gains[rows] * ratio * (np.sign(gains[rows]) * (ratio - 1) < CLIP))[:, None], rate)
                critic.climb(np.float32(targets[rows, None] - critic(seen[rows])), 2 * rate)
        if (rounds := rounds + 1) % 50 == 0:
            print(
                f"{share:4.0%}  reward {10_000 / TICKS * rewards.mean():5.1f} a second, {ended.sum():4} crashes",
                flush=True,
            )
    return actor


def evaluate(actor: Network, episodes: int = 5) -> None:
    env = gymnasium.make("dronesim/Race-v0", ticks=TICKS, laps=3)
    for seed in range(episodes):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, ended, truncated, info = env.step(sticks(actor(observation)))
            over = ended or truncated
        print(f"{info['laps']} laps, best {info['best_lap']:.2f} s{', crashed' if info['crashed'] else ''}")


def race(actor: Network) -> None:
    from dronesim.client.rivals import race_against
    from dronesim.envs.policy_pilot import policy_pilot

    race_against("split-s", {"Policy": policy_pilot(lambda observation: sticks(actor(observation)), TICKS)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=6)
    parser.add_argument("--policy", type=Path, default=Path("policy.npz"))
    parser.add_argument("--race", action="store_true")
    arguments = parser.parse_args()
    if not arguments.race:
        np.savez(arguments.policy, *train(arguments.minutes).layers)
    (race if arguments.race else evaluate)(Network(list(np.load(arguments.policy).values())))
