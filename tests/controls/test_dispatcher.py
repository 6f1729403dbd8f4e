from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.dispatcher import Context, Dispatcher


def stack(*contexts):
    dispatcher = Dispatcher()
    for context in contexts:
        dispatcher.push(context)
    return dispatcher


def test_a_context_hides_those_below_but_for_what_it_lets_pass():
    heard, flight, menu = [], Context(), Context(passing=[Command.DISARM])
    for command in (Command.RESTART, Command.DISARM):
        flight.subscribe(command, lambda command=command: heard.append(command))
    dispatcher = stack(flight, menu)

    dispatcher.dispatch([Command.RESTART])
    dispatcher.dispatch([Command.DISARM])
    dispatcher.remove(menu)
    dispatcher.dispatch([Command.RESTART])

    assert heard == [Command.DISARM, Command.RESTART]


def test_the_press_that_opens_a_screen_does_not_also_close_it():
    heard, flight, menu = [], Context(), Context()
    dispatcher = stack(flight)
    flight.subscribe(Command.PAUSE, lambda: (heard.append("open"), dispatcher.push(menu)))
    menu.subscribe(MenuCommand.BACK, lambda: (heard.append("close"), dispatcher.remove(menu)))
    for count in (1, 2, 3):
        dispatcher.dispatch([Command.PAUSE, MenuCommand.BACK])
        assert heard == ["open", "close", "open"][:count]


def test_an_observer_may_unsubscribe_while_running():
    heard, context = [], Context()
    stop = context.subscribe(Command.ARM, lambda: (heard.append("once"), stop()))
    context.subscribe(Command.ARM, lambda: heard.append("always"))
    for _ in range(2):
        stack(context).dispatch([Command.ARM])
    assert heard == ["once", "always", "always"]
