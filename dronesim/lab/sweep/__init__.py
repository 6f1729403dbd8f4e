"""Ranks the builds that the catalogue allows, on one course."""
