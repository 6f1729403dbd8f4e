"""The window: devices, screens and the frame loop."""
