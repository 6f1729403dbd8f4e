"""The library of replays, and the player."""

from dronesim.client.screens.replays.library import open_replays
from dronesim.client.screens.replays.player import open_player

__all__ = ["open_player", "open_replays"]
