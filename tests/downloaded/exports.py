"""Exports a model from Hugging Face or from a folder, once: with Optimum, or with onnxruntime-genai's builder."""

import os
import subprocess
import sys
from pathlib import Path

WORK = Path(__file__).resolve().parents[2] / "build-downloaded"


def written_once(folder, *arguments, environment=None):
    """`arguments` are those of Python, but for the last one, which is where to write."""
    if not folder.exists():
        unfinished = folder.with_name(folder.name + ".part")
        subprocess.run([sys.executable, *arguments, unfinished], check=True, env=os.environ | (environment or {}))
        unfinished.rename(folder)
    return folder


def export(repository, task, file):
    folder = WORK / "exports" / Path(repository).name
    return written_once(folder, "-m", "optimum.exporters.onnx", "-m", repository, "--task", task) / file


def build(source, name, precision="int4", *options):
    # The builder needs a later transformers than Optimum allows.
    packages = written_once(WORK / "builder", "-m", "pip", "install", "--quiet", "transformers==5.27.1", "--target")
    arguments = ["-m", "onnxruntime_genai.models.builder", "--extra_options", "hf_token=false", *options]
    arguments += ["-i", source, "-p", precision, "-e", "cpu", "-c", WORK / "builder-cache", "-o"]
    return written_once(WORK / "built" / name, *arguments, environment={"PYTHONPATH": str(packages)}) / "model.onnx"
