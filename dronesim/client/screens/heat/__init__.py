"""A heat of any mode, flown or watched. Rooms' races and the arena are built on these."""
