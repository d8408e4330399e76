"""Runs one case on a peer for compare.py: peer.py RUNTIME CASE THREADS PRECISION FOLDER.

Prints a line of JSON about loading and the first run. Then answers each line of input, a number of seconds, with the
median latency over that time. FOLDER keeps converted models from one process to the next.
"""

import json
import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import onnx
from onnx import helper, numpy_helper
from peer_runtimes import RUNTIMES, Feeds, Run, Runtime, Settings


def read_tensors(folder: Path, prefix: str) -> list[onnx.TensorProto]:
    count = len(list(folder.glob(f"{prefix}_*.pb")))
    return [onnx.load_tensor(folder / f"{prefix}_{index}.pb") for index in range(count)]


def read_named_tensors(case: Path, kind: str) -> Feeds:
    """`kind` is input or output. The model is read only if it must be, since that raises the peak of memory."""
    tensors = read_tensors(case / "test_data_set_0", kind)
    names = [tensor.name for tensor in tensors]
    if not all(names):
        graph = onnx.load(case / "model.onnx", load_external_data=False).graph
        constants = {tensor.name for tensor in graph.initializer}
        names = [value.name for value in getattr(graph, kind) if value.name not in constants]
    return {name: numpy_helper.to_array(tensor) for name, tensor in zip(names, tensors, strict=True)}


def check_outputs(case: Path, outputs: Any, expected_outputs: Feeds, is_half: bool) -> None:
    settings = case / "data.json"
    tolerance = {"rtol": 1e-3, "atol": 1e-7} | (json.loads(settings.read_text()) if settings.exists() else {})
    for index, expected in enumerate(expected_outputs.values()):
        atol = tolerance["atol"]
        if is_half and expected.dtype.kind == "f":
            atol = max(atol, np.abs(expected).max(initial=0) / 10)
        actual = np.asarray(outputs[index])
        if actual.shape != expected.shape or not np.allclose(actual, expected, tolerance["rtol"], atol, equal_nan=True):
            raise ValueError(f"output {index} is wrong")


def median_ms(run: Run, seconds: float) -> float:
    run()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def load_idle_model(runtime: Runtime, inputs: int, outputs: int, folder: Path) -> Run:
    """A model with as many inputs and outputs that computes nothing: its time is that of the call from Python."""

    def values(prefix: str, count: int) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(f"{prefix}{i}", onnx.TensorProto.FLOAT, [1]) for i in range(count)]

    nodes = [helper.make_node("Identity", [f"x{index % inputs}"], [f"y{index}"]) for index in range(outputs)]
    graph = helper.make_graph(nodes, "idle", values("x", inputs), values("y", outputs))
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "idle.onnx")
    feeds = {value.name: np.zeros(1, np.float32) for value in graph.input}
    return runtime.load(runtime.convert(folder / "idle.onnx", folder), feeds, [value.name for value in graph.output])


def memory_mb(field: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else 0


def serve(runtime: Runtime, case: Path, is_half: bool, folder: Path, answers: TextIO) -> None:
    feeds, expected = read_named_tensors(case, "input"), read_named_tensors(case, "output")
    model = runtime.convert(case / "model.onnx", folder)
    after_import = memory_mb("VmRSS")
    start = time.perf_counter()
    run = runtime.load(model, feeds, list(expected))
    run()
    cold_ms = 1000 * (time.perf_counter() - start)
    run()
    added = memory_mb("VmHWM") - after_import
    check_outputs(case, run(), expected, is_half)
    print(json.dumps({"version": runtime.version, "cold_ms": cold_ms, "memory_mb": added}), file=answers)

    idle = None
    for line in sys.stdin:
        idle = idle or load_idle_model(runtime, max(len(feeds), 1), len(expected), folder)
        print(json.dumps({"call_ms": median_ms(idle, 0.01), "median_ms": median_ms(run, float(line))}), file=answers)


def main() -> None:
    name, case, threads, precision, folder = sys.argv[1:]
    settings = Settings(int(threads), precision == "half")
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # MNN prints messages there.
    try:
        serve(RUNTIMES[name](settings), Path(case), settings.is_half, Path(folder), answers)
    except Exception as error:  # Whatever a peer raises means that it cannot run this case.
        print(json.dumps({"error": " ".join(str(error).split())[-160:]}), file=answers)


if __name__ == "__main__":
    main()
