"""Runs one case on a peer for compare.py: peer.py RUNTIME CASE THREADS PRECISION DEVICE FOLDER.

Prints a line of JSON about loading and the first run. Then answers each line of input, a number of seconds, with the
median latency over that time. FOLDER keeps converted models from one process to the next.

`peer.py CASE FOLDER` holds the outputs in FOLDER to what it asks of a peer in half precision.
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
from gpu_runtimes import GPU_RUNTIMES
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
        actual, expected = np.squeeze(outputs[index]), np.squeeze(expected)  # ncnn has no axis for the batch.
        if actual.shape != expected.shape or not np.allclose(actual, expected, tolerance["rtol"], atol, equal_nan=True):
            raise ValueError(f"output {index} is wrong")


def check_saved_outputs(case: Path, folder: Path) -> None:
    outputs = [numpy_helper.to_array(tensor) for tensor in read_tensors(folder, "output")]
    check_outputs(case, outputs, read_named_tensors(case, "output"), is_half=True)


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
    converted = runtime.convert(folder / "idle.onnx", feeds, folder)
    return runtime.load(converted, feeds, [value.name for value in graph.output])


def memory_mb(field: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else 0


def serve(runtime: Runtime, case: Path, settings: Settings, folder: Path, answers: TextIO) -> None:
    feeds, expected = read_named_tensors(case, "input"), read_named_tensors(case, "output")
    model = runtime.convert(case / "model.onnx", feeds, folder)
    after_import = memory_mb("VmRSS")
    start = time.perf_counter()
    run = runtime.load(model, feeds, list(expected))
    run()
    cold_ms = 1000 * (time.perf_counter() - start)
    outputs = run()
    added = memory_mb("VmHWM") - after_import
    check_outputs(case, outputs, expected, settings.is_half)
    print(json.dumps({"version": runtime.version, "cold_ms": cold_ms, "memory_mb": added}), file=answers)

    idle = None
    for line in sys.stdin:
        # On a device an idle model waits for a submission, which is part of our time too.
        if idle is None and settings.device == "cpu":
            idle = load_idle_model(runtime, max(len(feeds), 1), len(expected), folder)
        call_ms = median_ms(idle, 0.01) if idle else 0
        print(json.dumps({"call_ms": call_ms, "median_ms": median_ms(run, float(line))}), file=answers)


def main() -> None:
    if len(sys.argv) == 3:
        return check_saved_outputs(*map(Path, sys.argv[1:]))
    name, case, threads, precision, device, folder = sys.argv[1:]
    settings = Settings(int(threads), precision == "half", device)
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # MNN prints messages there.
    try:
        serve((RUNTIMES | GPU_RUNTIMES)[name](settings), Path(case), settings, Path(folder), answers)
    except Exception as error:  # Whatever a peer raises means that it cannot run this case.
        print(json.dumps({"error": " ".join(str(error).split())[-160:]}), file=answers)


if __name__ == "__main__":
    main()
