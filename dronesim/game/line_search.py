"""The search for AI pilots' racing lines, as a background job."""

from collections.abc import Callable, Iterable
from functools import partial

from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.pilot.racing.plans import MEDALS, cached_plan, plan_for, racer_loaded
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.skills import Skill
from dronesim.storage.jobs import Job

LINE_SKILL = Skill.CLUB  # Whose line is drawn: quick, and one that a person can follow.


class LineSearchJob:
    """Finds these skills' plans in order, and calls `found` after each.

    Those in the cache are there at once, unless the pilots' kernels have yet to be loaded; then they come first.
    `after` is a search for the same drone and course, whose place this one takes.
    """

    def __init__(
        self,
        drone: Drone,
        course: Course,
        skills: Iterable[Skill],
        after: "LineSearchJob | None" = None,
        found: Callable[["LineSearchJob"], object] | None = None,
    ) -> None:
        self.drone, self.course, self._found = drone, course, found
        self.shares = dict.fromkeys(skills, 0.0)
        known = dict(after.plans) if after else {}
        kept = {skill: plan for skill in self.shares if (plan := known.get(skill) or cached_plan(drone, course, skill))}
        self.plans: dict[Skill, Plan] = kept if racer_loaded.is_set() else {}
        self._wanted = sorted((skill for skill in self.shares if skill not in self.plans), key=lambda s: s not in kept)
        if after:
            after.cancel()
        self._job = Job("line search", self._work) if self._wanted else None

    @property
    def done(self) -> bool:
        return self._job is None or self._job.done

    @property
    def error(self) -> BaseException | None:
        return self._job.error if self._job else None

    @property
    def medal_laps(self) -> dict[str, float | None]:
        """The lap to beat for each medal whose pilot has been found."""
        return {medal: plan.lap for medal, skill in MEDALS.items() if (plan := self.plans.get(skill))}

    def cancel(self) -> None:
        """Stop searching. Plans that are complete stay in the cache."""
        if self._job:
            self._job.cancel()

    def _work(self, job: Job[None]) -> None:
        for skill in self._wanted:
            self.plans[skill] = plan_for(self.drone, self.course, skill, partial(self._report, job, skill))
            if self._found:
                self._found(self)

    def _report(self, job: Job[None], skill: Skill, share: float) -> None:
        job.report(share)
        self.shares[skill] = share
