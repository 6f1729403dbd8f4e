"""What a room can play, by the name in its settings."""

from dronesim.net.server.arena import Arena
from dronesim.net.server.contest import Contest
from dronesim.net.server.race import Race

CONTESTS: dict[str, type[Contest]] = {"race": Race, "arena": Arena}
