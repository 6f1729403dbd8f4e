"""The track editor."""

from dronesim.client.screens.editor.screen import EditorScreen
from dronesim.client.screens.editor.start import StartScreen, open_editor

__all__ = ["EditorScreen", "StartScreen", "open_editor"]
