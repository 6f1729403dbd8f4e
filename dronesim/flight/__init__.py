"""Sticks, tunes and the numba kernels that turn them into forces."""
