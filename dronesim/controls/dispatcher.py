"""Hands commands to their observers, through a stack of contexts with one for each open screen."""

from collections.abc import Callable, Collection, Sequence

from dronesim.controls.commands import AnyCommand

Observer = Callable[[], object]


class Context:
    """One screen's observers. It hides the contexts below from every command but those that it lets pass."""

    def __init__(self, passing: Collection[AnyCommand] = ()) -> None:
        self.passing = frozenset(passing)
        self._observers: dict[AnyCommand, list[Observer]] = {}

    def subscribe(self, command: AnyCommand, observer: Observer) -> Callable[[], None]:
        """Call an observer at each such command. Returns a function that ends the subscription."""
        observers = self._observers.setdefault(command, [])
        observers.append(observer)
        return lambda: observers.remove(observer)

    def observers(self, command: AnyCommand) -> tuple[Observer, ...]:
        """A command's observers, copied because one may unsubscribe while running."""
        return tuple(self._observers.get(command, ()))


class Dispatcher:
    def __init__(self) -> None:
        self._stack: list[Context] = []

    def push(self, context: Context) -> None:
        self._stack.append(context)

    def remove(self, context: Context) -> None:
        self._stack.remove(context)

    def dispatch(self, commands: Sequence[AnyCommand]) -> None:
        """Hand on the commands that one press can mean. Only the highest context that observes any is told."""
        for context in reversed(self._stack):
            if observers := [observer for command in commands for observer in context.observers(command)]:
                for observer in observers:
                    observer()
                return
            commands = [command for command in commands if command in context.passing]
