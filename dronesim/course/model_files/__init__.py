"""Readers of glTF, GLB and OBJ models."""
