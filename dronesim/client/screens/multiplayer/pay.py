"""What a pilot earns from a heat."""

from dronesim.client.earnings import credits_per_lap
from dronesim.game.race_prizes import prize_credits
from dronesim.net.client.heat import ClientHeat
from dronesim.net.messages import Results
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.wallet import Wallet
from dronesim.rules.standings import Board

PERSON = Skill.CLUB  # What beating one is paid as.


def pay_for(wallet: Wallet, heat: ClientHeat, results: Results) -> dict[str, int]:
    """For the laps that both the server and this computer saw flown, and for the place."""
    settings = heat.briefing.settings
    board = Board(settings.format.suited_to(heat.track), 0.0, results.standings, over=True)
    if settings.mode != "race" or not heat.flight or not (yours := board.of(heat.name or "")):
        return {}
    skills = {each.name: settings.ai_skill if each.member is None else PERSON for each in heat.briefing.entrants}
    per_lap, seen = credits_per_lap(heat.course), len(heat.flight.timer.laps)
    prize = prize_credits(board, yours, skills, per_lap) if seen + 1 >= board.format.scored_laps else 0
    return {"Laps": wallet.earn(per_lap * min(len(yours.laps), seen)), "Prize": wallet.earn(prize)}
