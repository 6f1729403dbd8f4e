"""Flying with others: the room list, the lobby, a heat flown or watched, and its results."""
