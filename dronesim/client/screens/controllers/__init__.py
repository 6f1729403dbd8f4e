"""Setting up radios, pads and the keyboard."""

from dronesim.client.screens.controllers.overview import ControllersScreen
from dronesim.client.screens.controllers.wizard import WizardScreen

__all__ = ["ControllersScreen", "WizardScreen"]
