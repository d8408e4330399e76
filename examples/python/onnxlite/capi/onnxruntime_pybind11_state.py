# ruff: noqa: F401
from onnxlite._errors import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, NoSuchFile, Unsupported
from onnxlite._options import ExecutionMode, ExecutionOrder, GraphOptimizationLevel, RunOptions, SessionOptions
from onnxlite._ports import NodeArg
from onnxlite._process import set_seed
from onnxlite._providers import get_all_providers, get_available_providers, get_device
from onnxlite._session import ModelMetadata

NotImplemented = Unsupported
# onnxlite reports as Fail what onnxruntime spreads over these.
EngineError = EPFail = RuntimeException = Fail
NoModel = InvalidProtobuf
