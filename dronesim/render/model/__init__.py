"""Drones and their parts as triangles. No graphics card needed."""
