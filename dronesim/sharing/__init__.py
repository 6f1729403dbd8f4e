"""Tracks that travel: packs of them with their models, pictures and ghosts, and keeping one that has arrived."""
