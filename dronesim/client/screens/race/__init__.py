"""A solo race: setting it up, and its results."""
