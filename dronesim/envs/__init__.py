"""Racing as a Gymnasium environment. Importing this registers `dronesim/Race-v0`."""

import gymnasium

gymnasium.register(
    "dronesim/Race-v0",
    entry_point="dronesim.envs.single:RaceEnv",
    vector_entry_point="dronesim.envs.vector:RaceVectorEnv",
)
