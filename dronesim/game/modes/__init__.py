"""The kinds of game. Each is a `GameMode`."""
