"""Checks what a replay says of itself, its results included, against the flights that it holds."""

from itertools import zip_longest

from dronesim.course.course import build_course
from dronesim.replay.header import MAX_TEXT, Result, results_of, track_digest
from dronesim.replay.reader import Replay
from dronesim.rules.referee import Referee
from dronesim.storage.errors import InputError, quoted


def contradiction(replay: Replay) -> str | None:
    """A list of replays shows the heading and the summary without reading what is between them."""
    card, main, summary = replay.card, replay.traces[0], replay.summary
    claims: list[tuple[str, object, object]] = [
        ("track in its heading", (card.track, card.track_digest), (replay.track.name, track_digest(replay.track))),
        ("pilot in its heading", card.pilot, main.name),
        ("drone in its heading", card.drone, main.drone.name[:MAX_TEXT]),
    ]
    if summary:
        claims += [
            ("list of laps in its summary", summary.laps, tuple(lap.seconds for lap in main.laps)),
            ("length in its summary", summary.seconds, replay.seconds),
            ("number of drones in its summary", summary.drones, len(replay.traces)),
        ]
    return next((f"the {what} is not the one that it records" for what, said, found in claims if said != found), None)


def referee_for(replay: Replay) -> Referee | None:
    """None where the file holds no race that could be judged."""
    if not (ruling := replay.summary and replay.summary.ruling):
        return None
    try:
        return Referee(ruling.format, build_course(replay.track), [trace.name for trace in replay.traces], ruling.go)
    except (InputError, ValueError):
        return None


def wrong_result(replay: Replay, referee: Referee) -> str | None:
    """The referee has watched each drone's start, and the events in the file are known to be true."""
    assert replay.summary
    assert replay.summary.ruling
    for trace in replay.traces:
        events = trace.events
        for call in (call for call in replay.summary.ruling.calls if call.name == trace.name):
            referee.observe(trace.name, [event for event in events if event.time <= call.clock], call.clock)
            events = [event for event in events if event.time > call.clock]
            try:
                referee.void(trace.name, call.void) if call.void else referee.retire(trace.name)
            except ValueError:
                return f"it strikes out a lap that {quoted(trace.name)} did not fly"
        referee.observe(trace.name, events, trace.end)
    for said, found in zip_longest(replay.results, results_of(referee.board().standings)):
        if said != found:
            return f"its results have {_told(said)}, where the flights give {_told(found)}"
    return None


def _told(result: Result | None) -> str:
    if result is None:
        return "nobody"
    time = "with no time" if result.time is None else f"in {result.time:.4f} s"
    return f"{quoted(result.name)} placed {result.rank} {time}" + f" ({quoted(result.note)})" * bool(result.note)
