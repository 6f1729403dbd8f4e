"""The way into the workbench, whose figures need a kernel that no flight does."""

from dronesim.client.shell.app import App
from dronesim.client.screens.loading import LoadingScreen
from dronesim.client.screens.workbench.screen import WorkbenchScreen
from dronesim.controls.player_controller import SWITCH_COMMANDS
from dronesim.controls.commands import MenuCommand
from dronesim.controls.dispatcher import Context
from dronesim.garage.figures import compile_figures


class _Opening(LoadingScreen):
    def __init__(self, app: App) -> None:
        super().__init__(app, [("The workbench's figures", compile_figures)])
        self.commands = Context(SWITCH_COMMANDS)  # Back returns to the menu instead of quitting.
        self.commands.subscribe(MenuCommand.BACK, self.leave)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.finished:
            self.leave()
            self.app.push(WorkbenchScreen(self.app))


def open_workbench(app: App) -> None:
    app.push(_Opening(app))
