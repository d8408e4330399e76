"""CausalStream: an ordinary causal network, on a signal that arrives in blocks of any size."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from _onnxlite import native
from onnxlite._arrays import Array, Tensor, dtype_of, is_tensor_like, tensor_of
from onnxlite._errors import ErrorCode, InvalidArgument, quoted
from onnxlite._options import Precision, native_precision
from onnxlite._ports import types_of
from onnxlite._process import next_seed
from onnxlite._source import ModelLike, Source
from onnxlite._values import native_feed, plain_result

# Python hears Ctrl-C between the pieces of a long block.
_LONGEST_PIECE = 1 << 14


class _Port(NamedTuple):
    name: str
    frame: list[int]  # The shape without time.
    axis: int
    frames_per_step: int
    delay: int


class CausalStream:
    """It keeps the history of each layer. One thread at a time may use it."""

    def __init__(
        self,
        model: ModelLike,
        time_axes: Mapping[str, int],
        *,
        batch: int = 1,
        threads: int = 1,
        flush_denormals: bool = False,
        precision: Precision = "float",
    ) -> None:
        """`time_axes` has each input that runs along time. `batch` is the size of every other free dimension."""
        options = native.Options()
        options.threads, options.flush_denormals, options.seed = threads, flush_denormals, next_seed()
        options.precision = native_precision(precision)
        opened = Source(model).model
        self._native = native.CausalStream.create(opened, dict(time_axes), batch, options)
        self._types = types_of(opened)
        self._inputs = [_Port(*port) for port in self._native.inputs()]
        self._outputs = [_Port(*port) for port in self._native.outputs()]

    @property
    def delays(self) -> dict[str, int]:
        """For each output, how many of its frames come before the first that the model gives for the whole signal."""
        return {port.name: port.delay for port in self._outputs}

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Array]:
        """The next frames of each output. An input without time keeps its value until it is given again."""
        settings = dict(inputs)
        blocks = [self._time_first(port, settings.pop(port.name, None)) for port in self._inputs]
        length = len(blocks[0].array)
        if any(len(block.array) != length for block in blocks):
            raise InvalidArgument("the inputs must have the same number of frames", ErrorCode.INVALID_INPUT)
        for name, value in native_feed(settings, self._types).items():
            self._native.set_input(name.decode(errors="surrogateescape"), value)
        pieces = [self._process(blocks, start) for start in range(0, max(length, 1), _LONGEST_PIECE)]
        return {
            port.name: np.moveaxis(np.concatenate(parts) if len(parts) > 1 else parts[0], 0, port.axis)
            for port, *parts in zip(self._outputs, *pieces, strict=True)
        }

    def reset(self) -> None:
        """Starts another signal."""
        self._native.reset()

    def _time_first(self, port: _Port, value: Any) -> Tensor:
        if value is None:
            raise InvalidArgument(f"the input {quoted(port.name)} is missing", ErrorCode.INVALID_INPUT)
        declared = self._types[port.name].number
        number, array = tensor_of(value if is_tensor_like(value) else np.array(value, dtype_of(declared)))
        shape = list(array.shape)
        if len(shape) <= port.axis or shape[: port.axis] + shape[port.axis + 1 :] != port.frame:
            expected = [*port.frame[: port.axis], "time", *port.frame[port.axis :]]
            message = f"the input {quoted(port.name)} has the shape {shape}; expected {expected}"
            raise InvalidArgument(message, ErrorCode.INVALID_INPUT)
        return tensor_of(Tensor(number, np.moveaxis(array, port.axis, 0)))

    def _process(self, blocks: list[Tensor], start: int) -> list[Array]:
        pieces = [Tensor(number, array[start : start + _LONGEST_PIECE]) for number, array in blocks]
        most_steps = -(-len(pieces[0].array) // self._inputs[0].frames_per_step)
        steps, results = self._native.process([native.Value.tensor(*piece) for piece in pieces], most_steps)
        return [
            rows[: steps * port.frames_per_step].reshape(steps * port.frames_per_step, *port.frame)
            for port, rows in zip(self._outputs, plain_result(results), strict=True)
        ]
