"""What a match looks and sounds like, alone or in a room, flown or watched."""
