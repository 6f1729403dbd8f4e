"""Two calls into the SDL that pygame has loaded. Its own way to make them, `set_mode`, may lose the OpenGL context."""

import ctypes
import sys
from functools import cache
from pathlib import Path

import pygame

_FULLSCREEN_DESKTOP = 0x1001  # SDL_video.h


def set_full_screen(wanted: bool) -> None:
    if sdl := library():
        sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
        window = ctypes.c_void_p(sdl.SDL_GL_GetCurrentWindow())
        sdl.SDL_SetWindowFullscreen(window, ctypes.c_uint32(_FULLSCREEN_DESKTOP if wanted else 0))


def set_swap_interval(frames: int) -> bool:
    """Set the frames between buffer swaps, and return whether the driver agreed."""
    sdl = library()
    return sdl is not None and sdl.SDL_GL_SetSwapInterval(frames) == 0


@cache
def library() -> ctypes.CDLL | None:
    # Outside Windows, a symbol is looked up in a module's dependencies too.
    module = Path(pygame.display.__file__)
    try:
        library = ctypes.CDLL(str(module.with_name("SDL2.dll") if sys.platform == "win32" else module))
    except OSError:
        return None
    return library if hasattr(library, "SDL_GL_SetSwapInterval") else None
