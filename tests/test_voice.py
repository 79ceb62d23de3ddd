"""The real Whisper, on a line that eSpeak NG speaks."""

import io
import wave
from pathlib import Path

import av
import numpy as np
import pytest

from bot.service.settings import Settings
from core.events import MAX_AUDIO
from tests.drivers import running_bot

RECORDING = (Path(__file__).parent / "recordings/reminder.ogg").read_bytes()


@pytest.fixture
def bot(api, model):
    with running_bot(api, Settings(speech_model="openai/whisper-base"), model) as bot:
        bot.say(11, "/pause", 2)
        yield bot


def silence(seconds):
    with wave.open(file := io.BytesIO(), "w") as recording:
        recording.setparams((1, 2, 8000, 0, "NONE", ""))
        recording.writeframes(bytes(16000 * seconds))
    return file.getvalue()


def test_a_voice_message_is_read_back_and_counts_as_text(bot, api):
    answer = bot.exchange(11, lambda: api.speak(11, RECORDING), 2)
    assert api.sent[11][-2]["text"].startswith("🎤 Remind me in")
    assert answer["text"] == "I'll remind you today (Mon 02 Mar) at 09:30: call the bank"


def round_video():
    """The recording under a picture of noise, which makes it larger than a voice message may be."""
    with av.open(file := io.BytesIO(), "w", "mp4") as video, av.open(io.BytesIO(RECORDING)) as recording:
        picture = video.add_stream("mpeg4", 25, width=384, height=384, bit_rate=20_000_000)
        sound = video.add_stream("aac", 48_000)
        for noise in np.random.default_rng(0).integers(0, 256, (60, 384, 384, 3), np.uint8):
            video.mux(picture.encode(av.VideoFrame.from_ndarray(noise)))
        for frame in (*recording.decode(audio=0), None):
            video.mux(sound.encode(frame))
    return file.getvalue()


def test_a_round_video_message_is_heard(bot, api):
    video = api.upload(round_video(), length=384, duration=3)
    assert video["file_size"] > MAX_AUDIO
    assert "remind you today (Mon 02 Mar) at 09:30: call" in bot.say(11, None, 2, video_note=video)["text"]


@pytest.mark.parametrize(
    ("audio", "remedy"),
    [
        (silence(2), "heard nothing"),
        (silence(125), "120 seconds at most"),
        (b"not a recording", "record it again"),
        (b"ffconcat version 1.0\nfile other.wav\n", "record it again"),
        (bytes(MAX_AUDIO + 1), "under 3 MB"),
    ],
    ids=["silent", "long", "damaged", "playlist", "large"],
)
def test_a_recording_that_cannot_be_used(bot, api, model, audio, remedy):
    assert remedy in bot.exchange(11, lambda: api.speak(11, audio))["text"]
    assert model.prompts == []
