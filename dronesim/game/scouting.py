"""Finds AI pilots' plans in a thread, so that a screen can show progress and go on answering."""

import threading
from collections.abc import Iterable
from contextlib import suppress

from dronesim.course.course import Course
from dronesim.game.background import CalledOffError, giving_way
from dronesim.game.rivals import Field
from dronesim.garage.drone import Drone
from dronesim.pilot.racing.plans import cached_plan, plan_for, racer_of
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.skills import Skill

LINE_SKILL = Skill.CLUB  # Whose line is drawn: quick, and one that a person can follow.


class Scouting:
    def __init__(self, drone: Drone, course: Course, skills: Iterable[Skill], after: "Scouting | None" = None) -> None:
        """It looks for them in this order. `after` is one for the same drone and course, whose place it takes."""
        self._drone, self._course, self._called_off = drone, course, False
        self.shares = dict.fromkeys(skills, 0.0)
        known = dict(after.plans) if after else {}
        self.plans: dict[Skill, Plan] = {
            skill: plan for skill in self.shares if (plan := known.get(skill) or cached_plan(drone, course, skill))
        }
        if after:
            after.call_off()
        self.failure: Exception | None = None
        if not self.done:
            # Not a daemon: leaving Python while LLVM is at work in a thread crashes it.
            threading.Thread(target=self._work, name="scouting").start()

    @property
    def done(self) -> bool:
        return self.failure is not None or len(self.plans) == len(self.shares)

    def call_off(self) -> None:
        """Plans that are complete stay in the cache."""
        self._called_off = True

    def field(self, skills: Iterable[Skill], *, line: bool) -> Field:
        """Of those whose plans have been found."""
        plans: dict[Skill, Plan] = dict(self.plans)
        pilots = {skill.title(): racer_of(plans[skill], seed) for seed, skill in enumerate(skills) if skill in plans}
        return Field(self._drone, pilots, plans[LINE_SKILL].racing_line() if line and LINE_SKILL in plans else None)

    def _work(self) -> None:
        try:
            with suppress(CalledOffError), giving_way():
                for skill in [skill for skill in self.shares if skill not in self.plans]:
                    self._find(skill)
        except Exception as error:  # The screen reports it.
            self.failure = error

    def _find(self, skill: Skill) -> None:
        def progress(share: float) -> None:
            if self._called_off:
                raise CalledOffError
            self.shares[skill] = share

        self.plans[skill] = plan_for(self._drone, self._course, skill, progress)
