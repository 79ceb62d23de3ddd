"""The process that transcribes one recording. It takes float32 samples in, and writes their text out."""

import sys

import numpy as np
from transformers import AutoProcessor, WhisperForConditionalGeneration

from core.models.speech import RATE


def main(folder: str, language: str) -> None:
    samples = np.frombuffer(sys.stdin.buffer.read(), np.float32)
    long = len(samples) > 30 * RATE  # Whisper hears 30 seconds at a time, and joins them by timestamps.
    processor = AutoProcessor.from_pretrained(folder)
    heard = processor(
        samples,
        sampling_rate=RATE,
        truncation=False,
        padding="longest" if long else "max_length",
        return_attention_mask=True,
        return_tensors="pt",
    )
    network = WhisperForConditionalGeneration.from_pretrained(folder)
    tokens = network.generate(**heard, task="transcribe", language=language or None, return_timestamps=long)
    sys.stdout.buffer.write(processor.batch_decode(tokens, skip_special_tokens=True)[0].strip().encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
