"""The settings screen and its tabs. `shell.apply` puts the settings into effect."""
