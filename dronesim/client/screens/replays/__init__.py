"""The library of replays, and the player."""
