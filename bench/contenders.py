"""The runtimes that compare.py measures, each in a process of its own and behind the same three calls."""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PEER_SCRIPT = Path(__file__).with_name("peer.py")


class CannotRun(Exception):
    """The runtime refuses the case, or its outputs are wrong."""


@dataclass
class ColdStart:
    milliseconds: float
    memory_mb: float


class Onnxlite:
    name = "onnxlite"

    def __init__(self, case: Path, options: argparse.Namespace) -> None:
        self.program = options.onnxlite
        self.python = options.python
        self.case = case
        self.options = ["--threads", str(options.threads), *(["--isa", options.isa] if options.isa else [])]
        self.device = ["--device", options.device] if options.device != "cpu" else []
        self.precision = ["--precision", options.precision] if options.precision != "float" else []
        self.version = ""
        self.checked = False

    def call(self, *arguments: str | Path) -> str:
        command = [self.program, *arguments, *self.options, *self.device]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise CannotRun(" ".join((done.stderr + done.stdout).split())[:200] or f"exit status {done.returncode}")
        return done.stdout

    def bench(self, seconds: float) -> dict[str, Any]:
        data = self.case / "test_data_set_0"
        arguments = ["--data-set", str(data), "--seconds", str(seconds), "--json", *self.precision]
        result: dict[str, Any] = json.loads(self.call("bench", self.case / "model.onnx", *arguments))
        self.version = f"on {result['device']}" if self.device else result["isa"]
        return result

    def check(self) -> None:
        if not (self.device and self.precision):
            self.call("test", self.case)
            return
        with tempfile.TemporaryDirectory() as folder:
            files = ["--data-set", str(self.case / "test_data_set_0"), "--output-dir", folder, "--format", "pb"]
            self.call("run", self.case / "model.onnx", *files, *self.precision)
            done = subprocess.run([self.python, PEER_SCRIPT, self.case, folder], capture_output=True, check=False)
            if done.returncode != 0:
                raise CannotRun(done.stderr.decode().splitlines()[-1])

    def start(self) -> ColdStart:
        if not self.checked:
            self.check()
            self.checked = True
        result = self.bench(0)
        return ColdStart(result["load_ms"] + result["first_run_ms"], result.get("peak_memory_mb", 0))

    def latency_ms(self, seconds: float) -> float:
        return float(self.bench(seconds)["median_ms"])

    def stop(self) -> None:
        """Every measurement is a process that has already ended."""


class Peer:
    def __init__(self, name: str, case: Path, options: argparse.Namespace) -> None:
        self.name = name
        self.folder = tempfile.TemporaryDirectory()
        settings = [str(options.threads), options.precision, options.device]
        self.command = [str(options.python), str(PEER_SCRIPT), name, str(case), *settings, self.folder.name]
        self.version = ""
        self.process: subprocess.Popen[str] | None = None

    def answer(self) -> dict[str, Any]:
        assert self.process and self.process.stdout
        result: dict[str, Any] = json.loads(self.process.stdout.readline() or '{"error": "it crashed"}')
        if "error" in result:
            raise CannotRun(result["error"])
        return result

    def start(self) -> ColdStart:
        self.stop()
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # numpy's idle threads would spin.
        self.process = subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        result = self.answer()
        self.version = result["version"]
        return ColdStart(result["cold_ms"], result["memory_mb"])

    def latency_ms(self, seconds: float) -> float:
        assert self.process
        print(seconds, file=self.process.stdin, flush=True)
        result = self.answer()
        # For a model that does next to nothing the difference is noise, and could be negative.
        return float(max(result["median_ms"] - result["call_ms"], result["median_ms"] / 10))

    def stop(self) -> None:
        if self.process:
            self.process.communicate()
            self.process = None
