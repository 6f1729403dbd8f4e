"""The arena: a match in a room or against bots, flown or watched."""

from dronesim.client.screens.arena.flying import ArenaScreen, ArenaWatchScreen
from dronesim.client.screens.arena.setup import limit_rows, play_alone
from dronesim.client.screens.arena.tables import arena_table

__all__ = ["ArenaScreen", "ArenaWatchScreen", "arena_table", "limit_rows", "play_alone"]
