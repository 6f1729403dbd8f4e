"""The coach's screen, and practising a sector from it."""
