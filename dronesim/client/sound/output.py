"""SDL's audio queue. Nothing in Python runs on SDL's audio thread, so a busy interpreter cannot starve it."""

import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from dronesim.client.sdl_video import library
from dronesim.client.sound.timbres import RATE, Samples
from dronesim.storage.jobs import Job

BLOCK = 512  # Samples that the device takes at a time.
RETRY_SECONDS = 3.0
_SAMPLE_BYTES = 8  # Two channels of float32.
_INIT_AUDIO, _FLOAT32, _PLAYING = 0x10, 0x8120, 1  # SDL.h and SDL_audio.h


class _Spec(ctypes.Structure):
    """SDL_AudioSpec."""

    _fields_ = (
        ("rate", ctypes.c_int),
        ("format", ctypes.c_uint16),
        ("channels", ctypes.c_uint8),
        ("silence", ctypes.c_uint8),
        ("samples", ctypes.c_uint16),
        ("padding", ctypes.c_uint16),
        ("size", ctypes.c_uint32),
        ("callback", ctypes.c_void_p),
        ("userdata", ctypes.c_void_p),
    )


class Output:
    """The audio output. A thread opens the default device, which can take seconds, and retries while there is none."""

    def __init__(self, prepare: Callable[[], object] = lambda: None) -> None:
        """Start looking for a device. `prepare` runs on that thread once one is found, and before it is used."""
        self._sdl = library()
        self._device = self._queued = 0
        self._in_use = threading.Lock()
        self._keeper = Job("sound device", lambda job: self._keep(prepare, job.cancelled), service=True)

    @property
    def ready(self) -> bool:
        return bool(self._device)

    def refill(self, forecast: Callable[[int], Samples | None]) -> None:
        """Replace all that is still queued. `forecast` is told how many samples of its last answer were taken."""
        with self._in_use:
            sdl, device = self._sdl, self._device
            if not (sdl and device) or sdl.SDL_GetQueuedAudioSize(device) // _SAMPLE_BYTES == self._queued > 0:
                return
            sdl.SDL_LockAudioDevice(device)
            try:
                samples = forecast(self._queued - sdl.SDL_GetQueuedAudioSize(device) // _SAMPLE_BYTES)
                sdl.SDL_ClearQueuedAudio(device)
                self._queued = 0
                if samples is not None and sdl.SDL_QueueAudio(device, samples.tobytes(), samples.nbytes) == 0:
                    self._queued = len(samples)
            finally:
                sdl.SDL_UnlockAudioDevice(device)

    def close(self) -> None:
        self._keeper.cancel()
        self._keeper.wait(2.0)  # A sound server that hangs must not keep the game from ending.

    def _keep(self, prepare: Callable[[], object], closing: threading.Event) -> None:
        _hush_alsa()
        while (sdl := self._sdl) and not closing.is_set():
            if sdl.SDL_InitSubSystem(_INIT_AUDIO) == 0:
                spec = _Spec(RATE, _FLOAT32, 2, samples=BLOCK)
                if device := sdl.SDL_OpenAudioDevice(None, 0, ctypes.byref(spec), None, 0):
                    prepare()
                    self._lend(sdl, device, closing)
                    sdl.SDL_CloseAudioDevice(device)
                sdl.SDL_QuitSubSystem(_INIT_AUDIO)
            closing.wait(RETRY_SECONDS)

    def _lend(self, sdl: ctypes.CDLL, device: int, closing: threading.Event) -> None:
        """Lend the device to the game until that ends or the device is unplugged."""
        sdl.SDL_PauseAudioDevice(device, 0)
        self._device = device
        while sdl.SDL_GetAudioDeviceStatus(device) == _PLAYING and not closing.wait(RETRY_SECONDS / 6):
            pass
        with self._in_use:
            self._device = self._queued = 0


@cache
def _hush_alsa() -> object:
    """Silence ALSA, which prints a dozen lines at each try with no sound card. The cache keeps the result alive."""
    handler = ctypes.CFUNCTYPE(None)(lambda: None)
    if sys.platform == "linux":
        for load in (library, lambda: ctypes.CDLL("libasound.so.2")):
            with suppress(OSError, AttributeError):
                if alsa := load():
                    alsa.snd_lib_error_set_handler(handler)
                    return handler, alsa
    return None
