"""Editing a track, with no window."""
