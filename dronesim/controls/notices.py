"""Short messages for the pilot that go away by themselves."""

from dataclasses import dataclass

MOST_SHOWN = 3


@dataclass(slots=True)
class ShownNotice:
    text: str
    topic: str
    seconds_left: float


class Notices:
    def __init__(self) -> None:
        self.shown: list[ShownNotice] = []

    def post(self, text: str, topic: str = "") -> None:
        """Show a notice for long enough to be read. It replaces the one before it on the same topic."""
        notice = ShownNotice(text, topic or text, 1.5 + 0.05 * len(text))
        self.shown = [*(other for other in self.shown if other.topic != notice.topic), notice][-MOST_SHOWN:]

    def withdraw(self, topic: str) -> None:
        self.shown = [notice for notice in self.shown if notice.topic != topic]

    def advance(self, seconds: float) -> None:
        for notice in self.shown:
            notice.seconds_left -= seconds
        self.shown = [notice for notice in self.shown if notice.seconds_left > 0]
