"""What the scripts in this folder share: running programs and getting photographs and speech."""

import importlib.util
import subprocess
import wave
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
