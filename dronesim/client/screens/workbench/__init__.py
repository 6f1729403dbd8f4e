"""Where a drone is put together from parts."""

from dronesim.client.screens.workbench.screen import open_workbench
from dronesim.client.screens.workbench.screen import WorkbenchScreen

__all__ = ["WorkbenchScreen", "open_workbench"]
