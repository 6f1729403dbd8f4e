"""Events in, laps out."""
