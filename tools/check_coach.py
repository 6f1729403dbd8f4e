"""Whether the coach names a scripted pilot's one habit first, and none in a clean lap, on each shipped course.

    uv run python -m tools.check_coach [TRACK ...]

The pilots are those of `tools/habit_pilots.py`, on the rookie's line. The clean laps are those of `rookie`, `club` and
`pro`. All are set against the club pilot's lap, as in the game. Exits 1 if any lap gets another answer.
"""

import sys

from dronesim import load_drone, load_track
from dronesim.course.course import build_course
from dronesim.game.tracing import ai_lap
from dronesim.pilot.coach.habits import MODEL_SKILL, HabitKind
from dronesim.pilot.coach.review import Review
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.pilot.racing.skills import Skill
from dronesim.storage.folders import shipped_folder
from tools.habit_pilots import first_lap, with_habit

CLEAN = Skill.ROOKIE, Skill.CLUB, Skill.PRO


def wrong_answers(name: str) -> list[str]:
    track = load_track(name)
    drone, course = load_drone(track.drone), build_course(track)
    model, rookie, wrong = ai_lap(drone, course, MODEL_SKILL), plan_for(drone, course, Skill.ROOKIE), []
    plans = {habit: with_habit(rookie, drone, course, habit) for habit in HabitKind}
    for pilot, plan in (plans | {skill: plan_for(drone, course, skill) for skill in CLEAN}).items():
        habits = Review(course, first_lap(drone, course, racer_of(plan, seed=1)), model=model).habits
        if (named := habits[0].kind if habits else None) != (pilot if pilot in plans else None):
            wrong.append(f"{pilot}: {named or 'no habit'}")
    return wrong


def main() -> int:
    names, missed = sys.argv[1:] or sorted(path.stem for path in shipped_folder("tracks").glob("*.toml")), 0
    for name in names:
        missed += len(wrong := wrong_answers(name))
        print(f"{name:16}", "; ".join(wrong) or "all named", flush=True)
    laps = len(names) * (len(HabitKind) + len(CLEAN))
    print(f"{laps - missed} of {laps} laps got the right answer.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
