"""Flights as files."""
