"""The one flight screen, with its HUDs, overlays and pause menu."""
