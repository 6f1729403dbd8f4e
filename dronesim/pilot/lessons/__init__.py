"""The instructor who flies a lesson's demonstration."""
