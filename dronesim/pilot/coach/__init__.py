"""Compares a lap with a faster one, and says where the time went and why. It needs no window."""
