"""Freestyle: the choice of a map, the HUD, and the result of a timed run."""
