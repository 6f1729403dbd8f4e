"""Many drones at once: the game's kernels on every lane, with a rigid-body integrator of their own."""
