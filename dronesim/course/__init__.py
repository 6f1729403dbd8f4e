"""Tracks, maps, their solid geometry and gate crossings."""
