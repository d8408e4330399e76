"""Brings inputs to the forms that the native module takes, and its results to those that users expect."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from _onnxlite import native
from onnxlite._arrays import Tensor, dtype_of, is_tensor_like, tensor_of
from onnxlite._errors import ErrorCode, InvalidArgument, quoted
from onnxlite._ort_value import OrtValue
from onnxlite._ports import MAP, OPTIONAL, SEQUENCE, STRING, UNDEFINED, ValueType


def native_feed(inputs: Mapping[str, Any], types: Mapping[str, ValueType]) -> dict[bytes, native.Value]:
    if not hasattr(inputs, "items"):
        raise TypeError(f"the inputs must be a dict from names to values, not {type(inputs).__name__}")
    feed = {}
    for name, given in inputs.items():
        value = given._value if isinstance(given, OrtValue) else given
        try:
            if value is not None:
                feed[_encoded(name)] = _native_value(value, types.get(name) or ValueType())
        except (OverflowError, TypeError, ValueError) as error:
            raise InvalidArgument(f"the input {quoted(name)}: {error}", ErrorCode.INVALID_INPUT) from None
    return feed


def _encoded(text: object) -> bytes:
    return bytes(text) if isinstance(text, bytes) else str(text).encode(errors="surrogateescape")


def _native_value(value: Any, declared: ValueType) -> native.Value:
    value = value._value if isinstance(value, OrtValue) else value
    if declared.number == OPTIONAL:
        return _native_value(value, declared.held)
    if is_tensor_like(value):
        return _native_tensor(tensor_of(value))
    if declared.number == SEQUENCE:
        return native.Value.sequence([_native_value(item, declared.held) for item in value])
    if declared.number == MAP:
        return _native_map(value, declared)
    # Lists and Python's own numbers take the type that the model declares.
    dtype = dtype_of(declared.number) if declared.number != UNDEFINED else None
    return _native_tensor(tensor_of(np.array(value, dtype)))


def _native_map(value: Any, declared: ValueType) -> native.Value:
    if not isinstance(value, Mapping):
        raise TypeError(f"it is a {type(value).__name__}; expected a dict")
    keys = _native_value(list(value), ValueType(declared.key))
    return native.Value.map([keys, _native_value(list(value.values()), declared.held)])


def _native_tensor(tensor: Tensor) -> native.Value:
    if tensor.element_type == STRING:
        return native.Value.strings(tensor.array.shape, [_encoded(text) for text in tensor.array.ravel().tolist()])
    return native.Value.tensor(*tensor)


def plain_result(result: Any) -> Any:
    """The native module gives a pair for each tensor whose type NumPy lacks."""
    if isinstance(result, list):
        return [plain_result(item) for item in result]
    return Tensor(*result).numpy() if isinstance(result, tuple) else result


def ort_value_of(result: Any, declared: ValueType) -> OrtValue:
    if isinstance(result, tuple):
        return OrtValue(Tensor(*result))
    return OrtValue(tensor_of(result) if isinstance(result, np.ndarray) else plain_result(result), declared)
