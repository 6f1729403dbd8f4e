"""Freestyle: the tricks, how each is recognised, and what they score."""
