"""The OpenGL scene, drawn into a window or off screen."""
