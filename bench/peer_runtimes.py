"""The peers that peer.py runs. Each imports its library only when it is chosen, and none reports its use to anybody."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Feeds = dict[str, np.ndarray]
Run = Callable[[], Any]


@dataclass
class Settings:
    threads: int
    is_half: bool
    device: str


class Runtime:
    version: str

    def convert(self, model: Path, feeds: Feeds, folder: Path) -> Path:
        """The file to load. Users convert a model before they ship it, so this is not part of a cold start."""
        return model

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        raise NotImplementedError


class OnnxRuntime(Runtime):
    """It has no setting that makes it compute a float model in 16 bits on x86."""

    def __init__(self, settings: Settings) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self.library = onnxruntime
        self.version = onnxruntime.__version__
        self.options = onnxruntime.SessionOptions()
        self.options.intra_op_num_threads = settings.threads
        self.options.log_severity_level = 3

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        session = self.library.InferenceSession(model, self.options, providers=["CPUExecutionProvider"])
        return lambda: session.run(outputs, feeds)


class OpenVino(Runtime):
    def __init__(self, settings: Settings) -> None:
        # Importing OpenVINO's converter would report usage to its makers. Neither part is needed to run a model.
        for module in ("openvino_telemetry", "openvino.tools.ovc"):
            sys.modules[module] = None  # type: ignore[assignment]
        import openvino

        self.library = openvino
        self.version = openvino.__version__.split("-")[0]
        self.core = openvino.Core()
        self.core.get_versions("CPU")  # Loads the plug-in, which belongs to the import and not to the cold start.
        self.config = {
            "INFERENCE_PRECISION_HINT": "bf16" if settings.is_half else "f32",  # Its default depends on the processor.
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": settings.threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        graph = self.core.read_model(model)
        used = {name: feeds[name] for port in graph.inputs for name in port.get_names() if name in feeds}
        if graph.is_dynamic():  # It is at its fastest with fixed shapes.
            graph.reshape({name: self.library.PartialShape(list(array.shape)) for name, array in used.items()})
        request = self.core.compile_model(graph, "CPU", self.config).create_infer_request()
        for name, array in used.items():
            request.set_tensor(name, self.library.Tensor(array.copy()))
        return lambda: request.infer(share_outputs=True)


class Mnn(Runtime):
    # The command `mnnconvert` and the package MNN.tools wrap this call, and report usage over the network.
    CONVERTER = "import sys, _tools; _tools.mnnconvert(sys.argv)"

    def __init__(self, settings: Settings) -> None:
        import MNN

        self.library = MNN
        self.version = MNN.version()
        self.config = {"numThread": settings.threads, "precision": "low" if settings.is_half else "high"}

    def convert(self, model: Path, feeds: Feeds, folder: Path) -> Path:
        converted = folder / f"{model.stem}.mnn"
        if not converted.exists():
            arguments = ["-f", "ONNX", "--modelFile", str(model.resolve()), "--MNNModel", converted.name]
            command = [sys.executable, "-c", self.CONVERTER, *arguments]
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if not converted.exists():
            raise ValueError("its converter refuses the model")
        return converted

    def host_tensor(self, array: np.ndarray) -> Any:
        mnn = self.library
        kinds = {"f": (np.float32, mnn.Halide_Type_Float), "u": (np.uint8, mnn.Halide_Type_Uint8)}
        dtype, own_type = kinds.get(array.dtype.kind, (np.int32, mnn.Halide_Type_Int))
        return mnn.Tensor(array.shape, own_type, array.astype(dtype), mnn.Tensor_DimensionType_Caffe)

    def load(self, model: Path, feeds: Feeds, outputs: list[str]) -> Run:
        """A session cannot run subgraphs, but is much faster than MNN's other interface, the module."""
        mnn = self.library
        interpreter = mnn.Interpreter(str(model))
        session = interpreter.createSession(self.config)
        inputs = []
        for name, tensor in interpreter.getSessionInputAll(session).items():
            interpreter.resizeTensor(tensor, feeds[name].shape)
            inputs.append((tensor, self.host_tensor(feeds[name])))
        interpreter.resizeSession(session)
        results = [interpreter.getSessionOutput(session, name) for name in outputs]
        copies = [mnn.Tensor(y.getShape(), y.getDataType(), mnn.Tensor_DimensionType_Caffe) for y in results]

        def run() -> list[np.ndarray]:
            for tensor, host in inputs:
                tensor.copyFrom(host)
            interpreter.runSession(session)
            for result, copy in zip(results, copies, strict=True):
                result.copyToHostTensor(copy)
            return [copy.getNumpyData() for copy in copies]

        return run


RUNTIMES: dict[str, Callable[[Settings], Runtime]] = {"onnxruntime": OnnxRuntime, "openvino": OpenVino, "mnn": Mnn}
