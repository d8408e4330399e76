"""Element types, and arrays from whatever holds a tensor."""

import functools
import importlib
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from _onnxlite import native
from onnxlite._errors import ErrorCode, InvalidArgument, Unsupported
from onnxlite._ports import STRING

Array: TypeAlias = npt.NDArray[Any]

# By the number that ONNX gives each element type.
NUMPY_TYPES = {
    1: "float32",
    2: "uint8",
    3: "int8",
    4: "uint16",
    5: "int16",
    6: "int32",
    7: "int64",
    STRING: "object",
    9: "bool",
    10: "float16",
    11: "float64",
    12: "uint32",
    13: "uint64",
    14: "complex64",
    15: "complex128",
}
# NumPy lacks these. The names are those of the package ml_dtypes.
_OTHER_TYPES = {
    16: "bfloat16",
    17: "float8_e4m3fn",
    18: "float8_e4m3fnuz",
    19: "float8_e5m2",
    20: "float8_e5m2fnuz",
    21: "uint4",
    22: "int4",
    23: "float4_e2m1fn",
    24: "float8_e8m0fnu",
    25: "uint2",
    26: "int2",
    27: "float6_e2m3fn",
    28: "float6_e3m2fn",
}
_NUMBERS = {name: number for number, name in (NUMPY_TYPES | _OTHER_TYPES).items()}
# onnxlite extends these to a whole byte with their sign, and ml_dtypes with zeros.
_NARROW_INTEGERS = (21, 22, 25, 26)
# By DLPack's code, those of them that it does not pack.
_DLPACK_TYPES = {4: 16, 10: 17, 11: 18, 12: 19, 13: 20, 14: 24}
_DLPACK_HOST_DEVICES = (1, 3, 11)


class Tensor(NamedTuple):
    """For an element type that NumPy lacks, the array holds integers with its bits."""

    element_type: int
    array: Array

    def numpy(self) -> Array:
        if self.element_type in NUMPY_TYPES:
            return self.array
        dtype = dtype_of(self.element_type)
        return (
            self.array.view(np.int8).astype(dtype) if self.element_type in _NARROW_INTEGERS else self.array.view(dtype)
        )


def dtype_of(element_type: int) -> np.dtype[Any]:
    if element_type in NUMPY_TYPES:
        return np.dtype(NUMPY_TYPES[element_type])
    name = _OTHER_TYPES[element_type]
    try:
        scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
    except (ImportError, AttributeError):
        raise Unsupported(f"NumPy has no type {name}; install or upgrade the package ml_dtypes") from None
    return np.dtype(scalar)


def storage_of(element_type: int) -> np.dtype[Any]:
    """The type of a `Tensor`'s array."""
    if element_type in NUMPY_TYPES:
        return np.dtype(NUMPY_TYPES[element_type])
    return np.dtype("uint16" if native.type_name(element_type) == "bfloat16" else "uint8")


def element_type_of(dtype: npt.DTypeLike | int) -> int:
    if isinstance(dtype, int):
        return dtype
    return _number_of(np.dtype(dtype))


@functools.lru_cache  # NumPy takes microseconds to work out a name.
def _number_of(dtype: np.dtype[Any]) -> int:
    number = STRING if dtype.kind in "OSTU" else _NUMBERS.get(dtype.name)
    if number is None:
        raise InvalidArgument(f"ONNX has no element type like {dtype}", ErrorCode.INVALID_INPUT)
    return number


def is_tensor_like(value: object) -> bool:
    """Whether it has an element type of its own, which lists and Python's numbers do not."""
    return isinstance(value, Tensor | memoryview) or hasattr(value, "__dlpack__") or hasattr(value, "__array__")


def tensor_of(value: Any) -> Tensor:
    """It shares the value's memory where that is laid out as a tensor is."""
    if isinstance(value, Tensor):
        number, array = value
    elif hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        number, array = _from_dlpack(value)
    else:
        number, array = _from_array(np.asarray(value))
    return Tensor(number, array if number == STRING else np.require(array, storage_of(number), ["C", "ALIGNED"]))


def _from_array(array: Array) -> Tensor:
    number = element_type_of(array.dtype)
    if number in NUMPY_TYPES:
        return Tensor(number, array)
    return Tensor(number, (array.astype(np.int8) if number in _NARROW_INTEGERS else array).view(storage_of(number)))


def _from_dlpack(value: Any) -> Tensor:
    if value.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES:
        raise InvalidArgument("the tensor lies on another device; move it to the CPU", ErrorCode.INVALID_INPUT)
    try:
        return _from_array(np.from_dlpack(value))
    except (BufferError, RuntimeError) as refusal:
        try:
            code, bits = native.dlpack_bits(value)
            return Tensor(_DLPACK_TYPES[code], bits)
        except (KeyError, TypeError):
            raise InvalidArgument(str(refusal), ErrorCode.INVALID_INPUT) from None
