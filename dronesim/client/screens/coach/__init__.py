"""The coach's screen, and practising a sector from it."""

from dronesim.client.screens.coach.screen import CoachScreen, coach_flight, open_coach

__all__ = ["CoachScreen", "coach_flight", "open_coach"]
