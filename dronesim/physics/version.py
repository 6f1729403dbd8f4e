"""Which physics a time, a line or a recording belongs to."""

PHYSICS_VERSION = 2  # Raise it whenever the reference flights are recorded anew.
