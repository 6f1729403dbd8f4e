"""The ways to fail a lesson, and what an instructor says about each."""

from enum import StrEnum


class Fault(StrEnum):
    NO_TAKE_OFF = "no-take-off"
    WRONG_MODE = "wrong-mode"
    OUT_OF_TIME = "out-of-time"
    TOO_HIGH = "too-high"
    OVER_TILTED = "over-tilted"
    CRASHED = "crashed"
    SANK = "sank"
    FELL = "fell"
    UNSTEADY = "unsteady"
    DRIFTED = "drifted"
    OVERSHOT = "overshot"
    HARD_LANDING = "hard-landing"
    MISSED_PAD = "missed-pad"
    MISSED_GATE = "missed-gate"
    TOO_SLOW = "too-slow"
    NO_YAW = "no-yaw"
    SKIDDED = "skidded"
    LOOKED_AWAY = "looked-away"
    LEFT_CIRCLE = "left-circle"
    WRONG_TRICK = "wrong-trick"
    THROTTLE_INVERTED = "throttle-inverted"
    UNDER_ROTATED = "under-rotated"
    OVER_ROTATED = "over-rotated"
    CROOKED = "crooked"
    NOT_INVERTED = "not-inverted"
    NO_PULL = "no-pull"
    SMALL_LOOP = "small-loop"
    BROKEN_FIGURE = "broken-figure"
    FLAT_DIVE = "flat-dive"

    @property
    def headline(self) -> str:
        return _WORDS[self][0]

    @property
    def advice(self) -> str:
        return _WORDS[self][1]


class FaultError(Exception):
    """Ends an attempt. `account` says what was flown, with its figures."""

    def __init__(self, fault: Fault, account: str) -> None:
        super().__init__(fault, account)
        self.fault, self.account = fault, account


_WORDS = {
    Fault.NO_TAKE_OFF: (
        "No take-off",
        "Raise the throttle steadily until the drone lifts, then ease it back a little.",
    ),
    Fault.WRONG_MODE: ("Wrong flight mode", "This lesson is flown in acro. Leave the mode switch there."),
    Fault.OUT_OF_TIME: ("Out of time", "Tilt further forward on the straights, and look to the next target early."),
    Fault.TOO_HIGH: ("Too high", "Throttle sets how fast a climb grows. Ease off before you reach the height."),
    Fault.OVER_TILTED: (
        "Tilted too far",
        "In acro a held stick keeps the drone turning. Tap it to tilt, centre it, and tap the other way to level.",
    ),
    Fault.CRASHED: ("Crashed", "Fly slower and line up sooner. Speed comes once the line is clean."),
    Fault.SANK: ("Sank into the ground", "Tilting takes thrust away from holding you up. Add throttle as you tilt."),
    Fault.FELL: ("Caught too late", "A fall takes room to stop. Start higher, and open the throttle once upright."),
    Fault.UNSTEADY: ("Never settled", "Make small corrections and wait for each to work before you make the next."),
    Fault.DRIFTED: (
        "Drifted away",
        "Tilt against a drift as soon as you see it. Roll and pitch move the drone; only yaw turns it on the spot.",
    ),
    Fault.OVERSHOT: ("Overshot", "A drone has no brakes, and level it coasts on. Pitch back well before the stop."),
    Fault.HARD_LANDING: (
        "Hard landing",
        "Come down just under hover throttle, and close it only once you have touched.",
    ),
    Fault.MISSED_PAD: ("Missed the pad", "Stop over the pad first. Then come straight down."),
    Fault.MISSED_GATE: (
        "Missed a gate",
        "Settle your height and line well before the gate, and look through its middle.",
    ),
    Fault.TOO_SLOW: ("Too slow", "Pitch further forward, and add throttle to hold your height."),
    Fault.NO_YAW: ("Flew sideways", "Banking bends the path but leaves the nose behind. Add yaw the same way as roll."),
    Fault.SKIDDED: ("Skidded", "Yaw swings the nose but does not bend the path. Use less of it, and bank more."),
    Fault.LOOKED_AWAY: (
        "Lost sight of the pole",
        "Hold a little yaw against the roll, so the pole stays in the middle.",
    ),
    Fault.LEFT_CIRCLE: ("Left the circle", "Pitch sets the circle's size: forward tightens it, and back widens it."),
    Fault.WRONG_TRICK: ("Wrong figure", "Move one stick, straight, in the direction that is called."),
    Fault.THROTTLE_INVERTED: (
        "Throttle open upside down",
        "Inverted, the motors push you at the ground. Pop up, close the throttle, and only then turn.",
    ),
    Fault.UNDER_ROTATED: ("Stopped half way", "Commit: hold the stick until the horizon comes round again."),
    Fault.OVER_ROTATED: ("Turned too far", "Ease the stick back to the middle as soon as you see the horizon."),
    Fault.CROOKED: ("Crooked", "Your thumb moved on a slant. Push the stick straight, and keep yaw still."),
    Fault.NOT_INVERTED: ("Never went inverted", "That was a turn. This figure goes over on its back: watch it again."),
    Fault.NO_PULL: (
        "Not a split-S",
        "First half a roll, then pull back until you are level and facing the way you came.",
    ),
    Fault.SMALL_LOOP: (
        "A flip, not a loop",
        "Pull back more slowly, and keep the throttle on past the vertical: that throws you back over the gate.",
    ),
    Fault.BROKEN_FIGURE: ("Not one figure", "Go from the entry to the exit in one movement, without a hover between."),
    Fault.FLAT_DIVE: ("Floated down", "Close the throttle and pitch forward until you look down through the gate."),
}
