"""Runs ONNX models, with the interface of onnxruntime:

import onnxlite as ort

session = ort.InferenceSession("net.onnx")
(logits,) = session.run(None, {"input": pixels})
"""

from _onnxlite import native as _native
from onnxlite import capi
from onnxlite._binding import IOBinding
from onnxlite._causal_stream import CausalStream
from onnxlite._errors import (
    Error,
    ErrorCode,
    Fail,
    InvalidArgument,
    InvalidGraph,
    InvalidProtobuf,
    NoSuchFile,
    OutOfMemory,
    Unsupported,
)
from onnxlite._generator import Generator
from onnxlite._options import ExecutionMode, ExecutionOrder, GraphOptimizationLevel, RunOptions, SessionOptions
from onnxlite._ort_value import OrtValue
from onnxlite._ports import NodeArg
from onnxlite._process import (
    disable_telemetry_events,
    enable_telemetry_events,
    get_build_info,
    get_version_string,
    preload_dlls,
    set_default_logger_severity,
    set_default_logger_verbosity,
    set_seed,
)
from onnxlite._providers import get_all_providers, get_available_providers, get_device
from onnxlite._replace import replace_onnxruntime
from onnxlite._session import InferenceSession, ModelMetadata
from onnxlite._stream import State, Stream
from onnxlite._toolkit import CheckReport, Finding, NodePlace, Picture, check, draw, optimize, quantize

__version__: str = _native.version

__all__ = [
    "CausalStream",
    "CheckReport",
    "Error",
    "ErrorCode",
    "ExecutionMode",
    "ExecutionOrder",
    "Fail",
    "Finding",
    "Generator",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "InvalidArgument",
    "InvalidGraph",
    "InvalidProtobuf",
    "ModelMetadata",
    "NoSuchFile",
    "NodeArg",
    "NodePlace",
    "OrtValue",
    "OutOfMemory",
    "Picture",
    "RunOptions",
    "SessionOptions",
    "State",
    "Stream",
    "Unsupported",
    "capi",
    "check",
    "disable_telemetry_events",
    "draw",
    "enable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_build_info",
    "get_device",
    "get_version_string",
    "optimize",
    "preload_dlls",
    "quantize",
    "replace_onnxruntime",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "set_seed",
]
