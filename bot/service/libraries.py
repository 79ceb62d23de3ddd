"""What has to be set before Tact's libraries are first imported."""

import gc
import os
import sys


def configure() -> None:
    # At Python's 700, the collector walks all the imports many times over, and slows a start.
    gc.set_threshold(50_000)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # A thread that spins while it waits for another takes the core which that one needs on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Tact uses one card. With a second in sight, TRL would split each batch between them, and fail.
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products here are too small to share out.
    os.environ.setdefault("TQDM_DELAY", "3")  # Seconds. A model that loads at once needs no progress bar.
    # Given the `kernels` package, transformers and bitsandbytes ask the Hub for code to run, at each start.
    os.environ["USE_HUB_KERNELS"] = "NO"
    sys.modules["kernels"] = None  # type: ignore[assignment]
    os.environ.setdefault("PTB_TIMEDELTA", "1")  # Without it, python-telegram-bot warns at every 429.
