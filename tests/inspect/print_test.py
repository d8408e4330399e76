"""onnx.parser reads back what `print --weights` writes."""

import numpy as np
import onnx
import pytest
from odd_models import complete_model, hostile_model
from onnx import numpy_helper
from support.programs import run
from support.suites import RETIRED_BACKEND_TESTS

# What the syntax has no place for, by message.
UNWRITTEN = {
    "GraphProto": {"doc_string", "metadata_props", "quantization_annotation"},
    "NodeProto": {"doc_string", "metadata_props", "device_configurations"},
    "AttributeProto": {"doc_string"},
    "ValueInfoProto": {"doc_string", "metadata_props"},
    "FunctionProto": {"metadata_props"},
    "ModelProto": {"training_info", "configuration"},
    "TypeProto": {"denotation"},
    "Dimension": {"denotation"},
}


def densify(sparse):
    values, indices = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    dense = np.full(sparse.dims, "" if values.dtype == object else 0, values.dtype)
    dense[tuple(indices.T) if indices.ndim == 2 else np.unravel_index(indices, dense.shape)] = values
    return numpy_helper.from_array(dense, sparse.values.name)


def tensor_facts(tensor):
    array = numpy_helper.to_array(tensor)
    if array.dtype.kind in "fc" and array.dtype.itemsize >= 4:
        array = array.reshape(-1).view(array.real.dtype)
        array = np.where(np.isnan(array), np.nan, array)  # The bits of a NaN are not kept.
    return (
        tensor.name,
        tensor.data_type,
        list(tensor.dims),
        array.tolist() if array.dtype == object else array.tobytes(),
    )


def apply_limits_of_syntax(message):
    """Sparse tensors become dense, empty types go, and tensors and graphs in attributes may lose their names."""
    if isinstance(message, onnx.GraphProto):
        message.initializer.extend(map(densify, message.sparse_initializer))
        message.ClearField("sparse_initializer")
    if isinstance(message, onnx.ValueInfoProto) and not message.type.ListFields():
        message.ClearField("type")
    if isinstance(message, onnx.AttributeProto):
        if message.HasField("sparse_tensor"):
            message.CopyFrom(onnx.helper.make_attribute("value", densify(message.sparse_tensor)))
        for field in ("t", "g"):
            if message.HasField(field):
                getattr(message, field).name = ""


def facts(item):
    """A message as plain data, in which a field that is empty equals one that is absent."""
    if isinstance(item, onnx.TensorProto):
        return tensor_facts(item)
    if not hasattr(item, "ListFields"):
        return repr(item)
    apply_limits_of_syntax(item)
    return {
        field.name: [facts(each) for each in content] if field.is_repeated else facts(content)
        for field, content in item.ListFields()
        if field.name not in UNWRITTEN.get(item.DESCRIPTOR.name, ())
        and (content not in ("", b"", 0) or field.name == "dim_value")
    }


def first_difference(a, b, path="model"):
    if a == b:
        return None
    if isinstance(a, dict) and isinstance(b, dict):
        return next(filter(None, (first_difference(a.get(k), b.get(k), f"{path}.{k}") for k in a.keys() | b.keys())))
    if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        return next(filter(None, (first_difference(x, b[i], f"{path}[{i}]") for i, x in enumerate(a))))
    return f"{path}: {str(a)[:100]} became {str(b)[:100]}"


def check_printing(cli, path):
    parsed = onnx.parser.parse_model(run(cli, "print", path, "--weights"))
    assert first_difference(facts(onnx.load(path)), facts(parsed)) is None


@pytest.mark.parametrize("make_model", [hostile_model, complete_model])
def test_odd_model(cli, tmp_path, make_model):
    onnx.save(make_model(), tmp_path / "model.onnx")
    check_printing(cli, tmp_path / "model.onnx")


@pytest.mark.slow
@pytest.mark.cases("backend/node", "backend/simple", RETIRED_BACKEND_TESTS, "shared/models", failing="include")
def test_case(cli, case):
    check_printing(cli, case / "model.onnx")
