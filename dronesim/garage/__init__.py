"""Drones: what they are made of and what that means in flight."""
