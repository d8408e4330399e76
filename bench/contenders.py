"""The runtimes that compare.py measures, each in a process of its own and behind the same three calls."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class CannotRun(Exception):
    """The runtime refuses the case, or its outputs are wrong."""


@dataclass
class ColdStart:
    milliseconds: float
    memory_mb: float


class Onnxlite:
    name = "onnxlite"

    def __init__(self, program: Path, case: Path, threads: int, isa: str | None, precision: str) -> None:
        self.program = program
        self.case = case
        self.options = ["--threads", str(threads), *(["--isa", isa] if isa else [])]
        self.precision = ["--precision", precision] if precision != "float" else []
        self.version = ""
        self.checked = False

    def call(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.program, *arguments, *self.options], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise CannotRun(" ".join((done.stderr + done.stdout).split())[:200] or f"exit status {done.returncode}")
        return done.stdout

    def bench(self, seconds: float) -> dict[str, Any]:
        data = self.case / "test_data_set_0"
        arguments = ["--data-set", str(data), "--seconds", str(seconds), "--json", *self.precision]
        result: dict[str, Any] = json.loads(self.call("bench", self.case / "model.onnx", *arguments))
        self.version = result["isa"]
        return result

    def start(self) -> ColdStart:
        if not self.checked:
            self.call("test", self.case)
            self.checked = True
        result = self.bench(0)
        return ColdStart(result["load_ms"] + result["first_run_ms"], result.get("peak_memory_mb", 0))

    def latency_ms(self, seconds: float) -> float:
        return float(self.bench(seconds)["median_ms"])

    def stop(self) -> None:
        """Every measurement is a process that has already ended."""


class Peer:
    def __init__(self, name: str, python: Path, case: Path, threads: int, precision: str) -> None:
        self.name = name
        self.folder = tempfile.TemporaryDirectory()
        script = Path(__file__).with_name("peer.py")
        self.command = [str(python), str(script), name, str(case), str(threads), precision, self.folder.name]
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
