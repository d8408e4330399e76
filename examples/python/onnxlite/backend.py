"""onnxlite as a back end for ONNX's own test runner: `onnx.backend.test.BackendTest(onnxlite.backend)`.

This module needs the package onnx.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, defs, helper
from onnx.backend.base import BackendRep

from onnxlite._errors import InvalidArgument, Unsupported
from onnxlite._session import InferenceSession
from onnxlite._source import ModelLike


class PreparedModel(BackendRep):
    def __init__(self, session: InferenceSession) -> None:
        self.session = session

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """`inputs` is a dict, a list in the model's order, or the only input."""
        if not isinstance(inputs, Mapping):
            values = inputs if isinstance(inputs, list | tuple) else [inputs]
            ports = self.session.get_inputs()
            if len(values) > len(ports):
                raise InvalidArgument(f"the model has {len(ports)} inputs, and is given {len(values)}")
            inputs = {port.name: value for port, value in zip(ports, values, strict=False)}
        return tuple(self.session.run(None, inputs))


def supports_device(device: str) -> bool:
    return device.partition(":")[0] == "CPU"


def is_compatible(model: ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
    """True for every model, so that the runner counts one that does not load as a failure."""
    return supports_device(device)


def prepare(model: ModelLike, device: str = "CPU", **kwargs: Any) -> PreparedModel:
    if not supports_device(device):
        raise Unsupported(f"onnxlite has no device {device!r}")
    return PreparedModel(InferenceSession(model))


def run_model(model: ModelLike, inputs: Any, device: str = "CPU", **kwargs: Any) -> tuple[Any, ...]:
    return prepare(model, device).run(inputs)


run = run_model


def run_node(
    node: NodeProto, inputs: Sequence[Any], device: str = "CPU", outputs_info: Any = None, **kwargs: Any
) -> tuple[Any, ...]:
    """`inputs` has an array for each input that the node names. `opset_version` is the newest unless given."""
    feed = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
    graph = helper.make_graph(
        [node],
        node.op_type,
        [helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape) for k, v in feed.items()],
        [helper.make_empty_tensor_value_info(name) for name in node.output if name],
    )
    newest = {"": defs.onnx_opset_version(), defs.ONNX_ML_DOMAIN: defs.onnx_ml_opset_version()}
    opset = helper.make_opsetid(node.domain, kwargs.get("opset_version", newest.get(node.domain, 1)))
    return run_model(helper.make_model(graph, opset_imports=[opset]), feed, device)
