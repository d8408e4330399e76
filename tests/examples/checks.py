"""What the scripts in this folder share: counting checks, running programs and getting photographs and speech."""

import importlib.util
import subprocess
import sys
import tempfile
import traceback
import wave
from contextlib import chdir
from pathlib import Path

import numpy as np


def photograph(name):
    """One of those that scikit-image ships."""
    return Path(importlib.util.find_spec("skimage").origin).parent / "data" / name


def spoken_words(rate):
    """A sentence by espeak-ng, as 16-bit samples with no silence around them."""
    run("espeak-ng", "-w", "words.wav", "The quick brown fox jumps over the lazy dog")
    with wave.open("words.wav") as file:
        words = np.trim_zeros(np.frombuffer(file.readframes(file.getnframes()), "<i2"))
        times = np.arange(0, len(words), file.getframerate() / rate)
    return np.interp(times, np.arange(len(words)), words).astype("<i2")


def run(*command, status=0):
    """What the program prints, once its exit status is as expected."""
    done = subprocess.run([str(word) for word in command], capture_output=True, timeout=300)
    text = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == status, f"{command} ended with {done.returncode}: {text}"
    return text


def run_checks(checks, *arguments):
    """Calls each function in an empty folder, and exits."""
    failed = 0
    for check in checks:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            try:
                check(*arguments)
            except Exception:
                print(f"{check.__name__} failed:\n{traceback.format_exc()}")
                failed += 1
    print(f"{len(checks) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)
