"""Runs one case on ONNX Runtime or OpenVINO for compare.py: peer.py RUNTIME CASE THREADS.

Prints a line of JSON about loading and the first run. Then answers each line of input, a number of seconds, with the
median latency over that time.
"""

import json
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Feeds = dict[str, np.ndarray]
Run = Callable[[], Any]


class OnnxRuntime:
    def __init__(self, threads: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self.library = onnxruntime
        self.version = onnxruntime.__version__
        self.options = onnxruntime.SessionOptions()
        self.options.intra_op_num_threads = threads
        self.options.log_severity_level = 3

    def load(self, model: str | bytes, feeds: Feeds) -> Run:
        session = self.library.InferenceSession(model, self.options, providers=["CPUExecutionProvider"])
        names = [output.name for output in session.get_outputs()]
        return lambda: session.run(names, feeds)


class OpenVino:
    def __init__(self, threads: int) -> None:
        # Importing OpenVINO's converter would report usage to its makers. Neither part is needed to run a model.
        for module in ("openvino_telemetry", "openvino.tools.ovc"):
            sys.modules[module] = None  # type: ignore[assignment]
        import openvino

        self.library = openvino
        self.version = openvino.__version__.split("-")[0]
        self.core = openvino.Core()
        self.core.get_versions("CPU")  # Loads the plug-in, which belongs to the import and not to the cold start.
        self.config = {
            "INFERENCE_PRECISION_HINT": "f32",  # Otherwise it computes in bfloat16 where the processor can.
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }

    def load(self, model: str | bytes, feeds: Feeds) -> Run:
        graph = self.core.read_model(model)
        used = {name: feeds[name] for port in graph.inputs for name in port.get_names() if name in feeds}
        if graph.is_dynamic():  # It is at its fastest with fixed shapes.
            graph.reshape({name: self.library.PartialShape(list(array.shape)) for name, array in used.items()})
        request = self.core.compile_model(graph, "CPU", self.config).create_infer_request()
        for name, array in used.items():
            request.set_tensor(name, self.library.Tensor(array.copy()))
        return lambda: request.infer(share_outputs=True)


def read_tensors(folder: Path, prefix: str) -> list[onnx.TensorProto]:
    count = len(list(folder.glob(f"{prefix}_*.pb")))
    return [onnx.load_tensor(folder / f"{prefix}_{index}.pb") for index in range(count)]


def read_feeds(case: Path) -> Feeds:
    tensors = read_tensors(case / "test_data_set_0", "input")
    names = [tensor.name for tensor in tensors]
    if not all(names):
        graph = onnx.load(case / "model.onnx", load_external_data=False).graph
        constants = {tensor.name for tensor in graph.initializer}
        names = [value.name for value in graph.input if value.name not in constants]
    return {name: numpy_helper.to_array(tensor) for name, tensor in zip(names, tensors, strict=True)}


def check_outputs(case: Path, outputs: Any) -> None:
    settings = case / "data.json"
    tolerance = {"rtol": 1e-3, "atol": 1e-7} | (json.loads(settings.read_text()) if settings.exists() else {})
    for index, tensor in enumerate(read_tensors(case / "test_data_set_0", "output")):
        actual, expected = outputs[index], numpy_helper.to_array(tensor)
        if actual.shape != expected.shape or not np.allclose(
            actual, expected, tolerance["rtol"], tolerance["atol"], equal_nan=True
        ):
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


def load_idle_model(runtime: OnnxRuntime | OpenVino, inputs: int, outputs: int) -> Run:
    """A model with as many inputs and outputs that computes nothing: its time is that of the call from Python."""

    def values(prefix: str, count: int) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(f"{prefix}{i}", onnx.TensorProto.FLOAT, [1]) for i in range(count)]

    nodes = [helper.make_node("Identity", [f"x{index % inputs}"], [f"y{index}"]) for index in range(outputs)]
    graph = helper.make_graph(nodes, "idle", values("x", inputs), values("y", outputs))
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return runtime.load(model.SerializeToString(), {f"x{index}": np.zeros(1, np.float32) for index in range(inputs)})


def memory_mb(field: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else 0


def serve(runtime: OnnxRuntime | OpenVino, case: Path) -> None:
    feeds = read_feeds(case)
    after_import = memory_mb("VmRSS")
    start = time.perf_counter()
    run = runtime.load(str(case / "model.onnx"), feeds)
    output_count = len(run())
    cold_ms = 1000 * (time.perf_counter() - start)
    run()
    added = memory_mb("VmHWM") - after_import
    check_outputs(case, run())
    print(json.dumps({"version": runtime.version, "cold_ms": cold_ms, "memory_mb": added}), flush=True)

    idle = None
    for line in sys.stdin:
        idle = idle or load_idle_model(runtime, max(len(feeds), 1), output_count)
        print(json.dumps({"call_ms": median_ms(idle, 0.01), "median_ms": median_ms(run, float(line))}), flush=True)


def main() -> None:
    name, case, threads = sys.argv[1:]
    try:
        serve(OnnxRuntime(int(threads)) if name == "onnxruntime" else OpenVino(int(threads)), Path(case))
    except Exception as error:  # Whatever a peer raises means that it cannot run this case.
        print(json.dumps({"error": " ".join(str(error).split())[-160:]}), flush=True)


if __name__ == "__main__":
    main()
