"""Rigid-body integrators around the flight kernels."""
