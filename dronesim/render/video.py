"""A replay as an MP4 file. It needs the `video` extra."""

from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

import numpy as np

from dronesim.maths import Singles
from dronesim.render.lens import Size
from dronesim.render.offscreen import NoOpenGLError, headless_context, photograph, release_context
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer
from dronesim.render.replay_player import ReplayPlayer
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError, missing_extra
from dronesim.storage.jobs import Progress, no_progress

BT709, LIMITED_RANGE = 1, 1  # FFmpeg's codes. Players assume these of HD video, and FFmpeg's default is otherwise.
SOUND_BITS = 160_000  # A second.


class Soundtrack(Protocol):
    rate: int  # Samples a second.

    def take(self, count: int) -> Singles:
        """So many stereo rows, of the moment that the film's player shows."""


def film(
    player: ReplayPlayer,
    end: float,
    path: Path,
    size: Size,
    fps: int,
    quality: Quality,
    progress: Progress = no_progress,
    sound: Soundtrack | None = None,
) -> int:
    """Write a video from the player's present time, and return the number of frames. H.264 wants an even size."""
    try:
        import av
    except ImportError:
        raise missing_extra(path, "video") from None
    frames = max(round((end - player.time) * fps), 1)
    with ExitStack() as opened:
        output = opened.enter_context(replacing(path))
        try:
            context = headless_context()
        except NoOpenGLError as error:
            raise InputError(path, f"cannot be filmed: {error}") from error
        opened.callback(release_context, context)
        renderer = Renderer(context, quality)
        opened.callback(renderer.release)
        renderer.set_course(player.course)
        container = opened.enter_context(av.open(output, "w", format="mp4"))
        codec = "libx264" if "libx264" in av.codecs_available else "mpeg4"
        stream = container.add_stream(codec, fps, {"crf": "20"} if codec == "libx264" else {"b": "20M"})
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        stream.codec_context.colorspace, stream.codec_context.color_range = BT709, LIMITED_RANGE
        audio = sound and container.add_stream("aac", sound.rate, layout="stereo", bit_rate=SOUND_BITS)
        for number in range(frames):
            if sound and audio:
                first, last = (frame * sound.rate // fps for frame in (number, number + 1))
                heard = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound.take(last - first).T), "fltp", "stereo")
                heard.sample_rate, heard.pts = sound.rate, first
                container.mux(audio.encode(heard))
            picture = av.VideoFrame.from_ndarray(photograph(renderer, size, player.frame()), format="rgb24")
            container.mux(stream.encode(picture.reformat(format="yuv420p", dst_colorspace="ITU709")))
            player.play(1 / fps)
            progress(number / frames)
        container.mux(stream.encode())
        if audio:
            container.mux(audio.encode())
    return frames
