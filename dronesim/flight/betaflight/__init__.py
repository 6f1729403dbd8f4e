"""Betaflight's command-line text, read into a tune."""
