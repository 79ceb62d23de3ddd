"""Speech to text with Whisper, always on this machine."""

import io
import subprocess
import sys

import numpy as np

from core.errors import InputError, ModelError
from core.language.i18n import tr
from core.models import Vector

RATE = 16_000  # Samples a second
MAX_SECONDS = 120
TIMEOUT = 600  # Seconds to transcribe one recording.
# Some formats are playlists, which would have FFmpeg open whatever they name.
_FORMATS = {"format_whitelist": "ogg,mp3,mov,wav,matroska,flac"}
SILENCE = 0.01  # Of full scale. Whisper makes up words for silence.


class Whisper:
    """It runs in a process of its own, so that the bot holds neither it nor torch between recordings."""

    def __init__(self, name: str) -> None:
        self._name = name

    def transcribe(self, audio: bytes, language: str | None) -> str:
        """Return "" for silence. Without a language Whisper guesses one, and often errs on a short clip."""
        from core.models import hub

        samples = _decode(audio)
        if not samples.size or np.abs(samples).max() < SILENCE:
            return ""
        # -P keeps a folder named `core` in the current directory from being imported.
        command = [
            sys.executable,
            "-P",
            "-m",
            "core.models.whisper",
            str(hub.fetch(self._name)),
            language or "",
        ]
        try:
            done = subprocess.run(
                command, input=samples.tobytes(), capture_output=True, check=False, timeout=TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise ModelError(
                f"{self._name} did not finish in {TIMEOUT} seconds. Choose a smaller TACT_SPEECH_MODEL."
            ) from None
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or "it was killed"
            raise ModelError(
                f"{self._name} failed ({cause}). Check the free memory, and that TACT_SPEECH_MODEL is a "
                "Whisper model."
            )
        return done.stdout.decode()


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
