"""Multiplayer: the server, its clients, and finding each other."""
