"""A replay as an MP4 file. It needs the `video` extra."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from dronesim.render.lens import Size
from dronesim.render.offscreen import NoOpenGLError, headless_context, photograph, release_context
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer
from dronesim.render.replay_player import ReplayPlayer
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError, missing_extra

BT709, LIMITED_RANGE = 1, 1  # FFmpeg's codes. Players assume these of HD video, and FFmpeg's default is otherwise.


def film(
    screening: ReplayPlayer,
    end: float,
    path: Path,
    size: Size,
    fps: int,
    quality: Quality,
    progress: Callable[[float], object] = float,
) -> int:
    """From the screening's present time. Returns the number of frames. H.264 wants a size in even numbers."""
    try:
        import av
    except ImportError:
        raise missing_extra(path, "video") from None
    frames = max(round((end - screening.time) * fps), 1)
    with ExitStack() as opened:
        output = opened.enter_context(replacing(path))
        try:
            context = headless_context()
        except NoOpenGLError as error:
            raise InputError(path, f"cannot be filmed: {error}") from error
        opened.callback(release_context, context)
        renderer = Renderer(context, quality)
        opened.callback(renderer.release)
        renderer.set_course(screening.course)
        container = opened.enter_context(av.open(output, "w", format="mp4"))
        codec = "libx264" if "libx264" in av.codecs_available else "mpeg4"
        stream = container.add_stream(codec, fps, {"crf": "20"} if codec == "libx264" else {"b": "20M"})
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        stream.codec_context.colorspace, stream.codec_context.color_range = BT709, LIMITED_RANGE
        for number in range(frames):
            picture = av.VideoFrame.from_ndarray(photograph(renderer, size, screening.frame()), format="rgb24")
            container.mux(stream.encode(picture.reformat(format="yuv420p", dst_colorspace="ITU709")))
            screening.play(1 / fps)
            progress(number / frames)
        container.mux(stream.encode())
    return frames
