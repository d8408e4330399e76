"""OrtValue: a value for `run_with_ort_values` and `IOBinding`."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from onnxlite._arrays import NUMPY_TYPES, Array, Tensor, element_type_of, storage_of, tensor_of
from onnxlite._errors import InvalidArgument, Unsupported
from onnxlite._ports import STRING, ValueType

# The values whose address a program has asked for.
_by_address: weakref.WeakValueDictionary[int, OrtValue] = weakref.WeakValueDictionary()


def require_cpu(device_type: str) -> None:
    if device_type.lower() != "cpu":
        raise Unsupported(f"onnxlite keeps values on the device 'cpu', and not on {device_type!r}")


class OrtValue:
    """A tensor that shares its array's memory, or a run's sequence, map or empty optional."""

    def __init__(self, value: Any, value_type: ValueType | None = None) -> None:
        """Use one of the static methods."""
        self._value = value
        self._type = ValueType(value.element_type) if isinstance(value, Tensor) else value_type

    @staticmethod
    def ortvalue_from_numpy(array: Array, /, device_type: str = "cpu", device_id: int = 0) -> OrtValue:
        require_cpu(device_type)
        return OrtValue(tensor_of(array))

    @staticmethod
    def ortvalue_from_numpy_with_onnx_type(bits: Array, /, onnx_element_type: int) -> OrtValue:
        """Reads the array's bits as another type of the same size, such as uint16 as bfloat16."""
        array, storage = tensor_of(bits).array, storage_of(onnx_element_type)
        if array.itemsize != storage.itemsize or array.dtype.hasobject or storage.hasobject:
            raise InvalidArgument(f"an array of {bits.dtype} cannot be read as {ValueType(onnx_element_type)}")
        return OrtValue(Tensor(onnx_element_type, array.view(storage)))

    @staticmethod
    def ortvalue_from_shape_and_type(
        shape: Sequence[int], element_type: npt.DTypeLike | int, device_type: str = "cpu", device_id: int = 0
    ) -> OrtValue:
        require_cpu(device_type)
        number = element_type_of(element_type)
        return OrtValue(Tensor(number, np.zeros(shape, storage_of(number))))

    @staticmethod
    def from_dlpack(tensor: Any, /) -> OrtValue:
        return OrtValue(tensor_of(tensor))

    @property
    def _tensor(self) -> Tensor:
        if not isinstance(self._value, Tensor):
            raise InvalidArgument(f"the value is a {self._type}, and no tensor")
        return self._value

    def numpy(self) -> Array:
        return self._tensor.numpy()

    def shape(self) -> list[int]:
        return list(self._tensor.array.shape)

    def data_type(self) -> str:
        return str(self._type)

    def element_type(self) -> int:
        return self._tensor.element_type

    def tensor_size_in_bytes(self) -> int:
        return self._tensor.array.nbytes

    def device_name(self) -> str:
        return "cpu"

    def has_value(self) -> bool:
        return self._value is not None

    def is_tensor(self) -> bool:
        return isinstance(self._value, Tensor)

    def is_sparse_tensor(self) -> bool:
        return False

    def is_tensor_sequence(self) -> bool:
        return isinstance(self._value, list) and "seq(tensor" in self.data_type()

    def data_ptr(self) -> int:
        address: int = self._tensor.array.ctypes.data
        _by_address[address] = self
        return address

    def update_inplace(self, data: Array | OrtValue) -> None:
        own, given = self._tensor, data._tensor if isinstance(data, OrtValue) else tensor_of(data)
        if (given.element_type, given.array.shape) != (own.element_type, own.array.shape):
            raise InvalidArgument(f"a {OrtValue(given)} does not fit into a {self}")
        own.array[...] = given.array

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        if self.element_type() not in NUMPY_TYPES:
            raise BufferError(f"onnxlite cannot export a {self._type} through DLPack")
        return self._tensor.array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)

    def __str__(self) -> str:
        return f"{self._type} of shape {self.shape()}" if self.is_tensor() else str(self._type)


def value_at(address: int, element_type: npt.DTypeLike | int, shape: Sequence[int]) -> OrtValue:
    """The start of the value whose `data_ptr()` this is. Nothing would keep any other memory alive."""
    owner = _by_address.get(address)
    if owner is None:
        raise Unsupported(
            "onnxlite binds only addresses that OrtValue.data_ptr() gave, since other memory may be freed before the "
            "run; bind the array or tensor itself, with bind_cpu_input or OrtValue.from_dlpack"
        )
    number, array, count = element_type_of(element_type), owner._tensor.array, int(np.prod(shape))
    if number != owner.element_type() or number == STRING or count > array.size or min(shape, default=0) < 0:
        raise InvalidArgument(f"the address is that of a {owner}, not of a {ValueType(number)} of shape {list(shape)}")
    return OrtValue(Tensor(number, array.reshape(-1)[:count].reshape(shape)))
