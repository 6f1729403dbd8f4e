"""Betaflight's flight logs: the binary files, and the tables that its tools make of them."""
