"""Speech to text with Whisper, always on this machine."""

import io
from functools import cached_property
from typing import Any

import numpy as np

from core.errors import InputError, ModelError, first_line
from core.i18n import tr
from core.models import Vector, hub

RATE = 16_000  # Samples a second
MAX_SECONDS = 120
# Some formats are playlists, which would have FFmpeg open whatever they name.
_FORMATS = {"format_whitelist": "ogg,mp3,mov,wav,matroska,flac"}
SILENCE = 0.01  # Of full scale. Whisper makes up words for silence.


class Whisper:
    """The model loads when the first voice message comes."""

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoProcessor, WhisperForConditionalGeneration

        folder = hub.fetch(self._name)
        return AutoProcessor.from_pretrained(folder), WhisperForConditionalGeneration.from_pretrained(folder)

    def transcribe(self, audio: bytes, language: str | None) -> str:
        """Return "" for silence. Without a language Whisper guesses one, and often errs on a short clip."""
        samples = _decode(audio)
        if not samples.size or np.abs(samples).max() < SILENCE:
            return ""
        long = len(samples) > 30 * RATE  # Whisper hears 30 seconds at a time, and joins them by timestamps.
        try:
            processor, network = self._parts
            padding = "longest" if long else "max_length"
            heard = processor(
                samples,
                sampling_rate=RATE,
                truncation=False,
                padding=padding,
                return_attention_mask=True,
                return_tensors="pt",
            )
            tokens = network.generate(**heard, task="transcribe", language=language, return_timestamps=long)
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(
                f"{self._name} failed ({first_line(error)}). Set TACT_SPEECH_MODEL to a Whisper model."
            ) from error
        return str(processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()


def sound_of(video: bytes) -> bytes:
    """Its audio track, which is a fraction of its size. Empty if it has none."""
    import av

    sound = io.BytesIO()
    try:
        with (
            av.open(io.BytesIO(video), "r", options=_FORMATS) as file,
            av.open(sound, "w", "matroska") as copy,
        ):
            track = copy.add_stream_from_template(file.streams.audio[0])
            for packet in file.demux(file.streams.audio[0]):
                if packet.dts is not None:  # The last one only marks the end.
                    packet.stream = track
                    copy.mux(packet)
    except (av.FFmpegError, IndexError, ValueError):
        return b""
    return sound.getvalue()


def _decode(audio: bytes) -> Vector:
    import av

    resampler = av.AudioResampler("flt", "mono", RATE)
    parts = [np.zeros(0, np.float32)]
    try:
        with av.open(io.BytesIO(audio), "r", options=_FORMATS) as file:
            for frame in file.decode(audio=0):
                parts += [np.asarray(part.to_ndarray()[0], np.float32) for part in resampler.resample(frame)]
                if (frame.time or 0) > MAX_SECONDS:
                    raise InputError(
                        tr(
                            "A voice message can last {n} seconds at most. Please send a shorter one.",
                            n=MAX_SECONDS,
                        )
                    )
    except (av.FFmpegError, IndexError):
        raise InputError(tr("I can't play that recording. Please record it again, or type it.")) from None
    return np.concatenate(parts)
