"""The game's one way to make a sound."""

from dronesim.client.sound.acoustics import CENTRED, SoundScene
from dronesim.client.sound.cues import Cue, samples_of
from dronesim.client.sound.output import BLOCK, Output
from dronesim.client.sound.synth import FADE, MOST_CUES, Synth
from dronesim.client.sound.timbres import LONGEST_RENDER, RATE, Samples, air

LEAST_HOLD = 0.05  # s for which a late frame goes unheard. A machine with slow frames gets more.
FRAMES_HELD = 2.5  # Of the slowest lately.
FORGETTING = 3.0  # s in which a slow frame is forgotten.


class Speaker:
    def __init__(self, output: Output | None = None) -> None:
        self.output = output or Output(prepare)
        self._synth = Synth()
        self._scene: SoundScene | None = None
        self._cues: list[tuple[Cue, tuple[float, float]]] = []
        self._slowest = self._volume = 0.0

    def hear(self, scene: SoundScene) -> None:
        """Play a scene for this frame only, so that a flight that is paused or closed falls silent by itself."""
        self._scene = scene

    def play(self, cue: Cue, gains: tuple[float, float] = CENTRED) -> None:
        self._cues = [*self._cues[1 - MOST_CUES :], (cue, gains)]

    def update(self, seconds: float, percent: float) -> None:
        self._volume = (percent / 100) ** 2  # Nearer to even steps of loudness than a straight line.
        self._slowest = max(self._slowest * (1 - seconds / FORGETTING), seconds)
        if self.output.ready:
            self.output.refill(self._forecast)
        else:
            self._cues.clear()
        self._scene = None

    def close(self) -> None:
        self.output.close()

    def _forecast(self, played: int) -> Samples | None:
        synth, scene = self._synth, self._scene if self._volume else None
        synth.advance(played)
        if not (synth.sounding or scene or self._cues):
            return None
        for cue, gains in self._cues:
            synth.play(cue, gains)
        self._cues.clear()
        hold = round(RATE * max(LEAST_HOLD, FRAMES_HELD * self._slowest))
        return synth.render(scene, min(BLOCK + hold + FADE, LONGEST_RENDER), self._volume)


def prepare() -> None:
    """Make the waveforms now, and not in the frame that first needs each."""
    air()
    for cue in Cue:
        samples_of(cue)
