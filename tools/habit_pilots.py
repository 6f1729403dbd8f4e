"""Scripted pilots with one bad habit each. Each flies an AI pilot's line, bent or slowed, in the real simulation."""

import dataclasses

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dronesim.course.course import Course
from dronesim.game.flight import Flight
from dronesim.game.tracing import SAMPLE_TICKS, Tracer
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.pilot.coach.habits import HabitKind
from dronesim.pilot.pilot import PilotMaker
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.tracker import Path, sample
from dronesim.replay.ghost import FlownLap, laps_of

SAMPLES = 60  # In a sector.
SHARES = np.arange(SAMPLES) / SAMPLES
HUMP = np.sin(np.pi * SHARES) ** 2
STEP = 0.08  # s a knot.
UP = np.array([0.0, 0.0, 1.0])


def with_habit(plan: Plan, drone: Drone, course: Course, habit: HabitKind) -> Plan:
    if habit is HabitKind.TILT:
        return dataclasses.replace(plan, camera_tilt=plan.camera_tilt + (35 if plan.camera_tilt < 35 else -35))
    path = plan.path
    ends = (path.gate_knots[0] + len(path.points),) if path.closed else (len(path.points),)
    gates = np.concatenate([() if path.closed else (-1,), path.gate_knots, ends])
    knots = gates[:-1, None] + SHARES * np.diff(gates)[:, None]
    points, velocities = (sample(path, knots.ravel(), order).reshape(-1, SAMPLES, 3) for order in (0, 1))
    speeds = np.linalg.norm(velocities, axis=2) / path.step
    if habit is HabitKind.BRAKING:
        speeds = speeds * (0.4 + 0.6 * np.sin(np.pi * SHARES**1.2) ** 1.5)
    else:
        points = _bent(points, velocities, habit, course, hull_radius(drone))
    return dataclasses.replace(plan, path=_timed(points, 0.9 * speeds, closed=path.closed))


def _bent(points: np.ndarray, velocities: np.ndarray, habit: HabitKind, course: Course, radius: float) -> np.ndarray:
    """The line with a habit in it, made smaller wherever it would meet something. A row is a sector."""
    lengths = np.linalg.norm(np.diff(points, axis=1), axis=2).sum(axis=1)
    headings = np.unwrap(np.arctan2(velocities[..., 1], velocities[..., 0]).ravel()).reshape(-1, SAMPLES)
    lefts = gaussian_filter1d(np.stack([-np.sin(headings), np.cos(headings), 0 * headings], axis=2), 4, axis=1)
    halves = np.diff(headings[:, [0, SAMPLES // 2, -1]], axis=1)
    room = np.minimum(course.solids.clearance(points.reshape(-1, 3), 9 * radius), 4 * radius).reshape(-1, SAMPLES)
    for n, length in enumerate(lengths):
        moves = np.zeros_like(points)
        if habit is HabitKind.BALLOONING:
            moves[n] = 0.16 * length * HUMP[:, None] * UP
        elif habit is HabitKind.WIDE:
            moves[n] = -np.clip(halves[n].sum() / 0.6, -1, 1) * 0.17 * length * HUMP[:, None] * lefts[n]
        elif n or course.track.circuit:  # It goes through the gate with little of the turn made, and makes up for it.
            lag = np.clip(0.45 * (halves[n - 1, 1] + halves[n, 0]), -0.5, 0.5)
            moves[n] = -lag * length * (SHARES * (1 - SHARES) ** 3)[:, None] * lefts[n]
            moves[n - 1] = lag * lengths[n - 1] * (SHARES**8 * (1 - SHARES))[:, None] * lefts[n - 1]
        for share in (1.0, 0.75, 0.5, 0.25):
            tried = points + share * moves
            if (course.solids.clearance(tried.reshape(-1, 3), 9 * radius) >= 0.7 * room.ravel()).all():
                points = tried
                break
    return points


def _timed(points: np.ndarray, speeds: np.ndarray, *, closed: bool) -> Path:
    """A path through points at these speeds, with the nose along it."""
    points, speeds = points.reshape(-1, 3), np.maximum(speeds.ravel(), 0.3)
    points = np.vstack([points, points[0] if closed else points[-1]])
    times = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1) / speeds))
    step = times[-1] / round(times[-1] / STEP)
    knots = np.column_stack([np.interp(np.arange(0, times[-1] - step / 2, step), times, each) for each in points.T])
    ends = "wrap" if closed else "nearest"
    knots = gaussian_filter1d(knots, 0.8, axis=0, mode=ends)
    noses = gaussian_filter1d(knots, 3, axis=0, order=1, mode=ends) * (1, 1, 0)
    noses /= np.linalg.norm(noses, axis=1, keepdims=True) + 1e-6
    return Path(knots, closed, step, times[0 if closed else SAMPLES : -1 : SAMPLES] / step, noses)


def first_lap(drone: Drone, course: Course, pilot: PilotMaker, longest: float = 200.0) -> FlownLap:
    """A pilot's first lap, or as much of it as is flown in so many seconds."""
    with Flight(drone, course.track, laps=1, pilot=pilot) as flight:
        tracer = Tracer(flight)
        while not flight.finished and flight.time < longest:
            tracer.follow(flight.step(flight.sticks, SAMPLE_TICKS))
        return laps_of(tracer.trail(), course.track)[0]
