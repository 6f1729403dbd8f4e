"""Devices and keys, turned into sticks and commands. No window needed."""
