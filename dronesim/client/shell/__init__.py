"""The loop, the window, the devices, the theme and the routes: what every screen stands on."""
