"""Exports a model from Hugging Face with Optimum, once."""

import subprocess
import sys
from pathlib import Path

WORK = Path(__file__).resolve().parents[2] / "build-downloaded"


def export(repository, task, file):
    folder = WORK / "exports" / repository.split("/")[1]
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        command = [sys.executable, "-m", "optimum.exporters.onnx", "-m", repository, "--task", task, unfinished]
        subprocess.run(command, check=True)
        unfinished.rename(folder)
    return folder / file
