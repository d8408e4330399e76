"""IOBinding: inputs and outputs that stay attached over many runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy.typing as npt

from onnxlite._errors import InvalidArgument, quoted
from onnxlite._options import RunOptions
from onnxlite._ort_value import OrtValue, require_cpu, value_at

if TYPE_CHECKING:
    from onnxlite._session import InferenceSession


class IOBinding:
    """It keeps what is bound alive. Each run reads the inputs anew, and copies its results into the bound values."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._inputs: dict[str, Any] = {}
        self._targets: dict[str, OrtValue | None] = {}
        self._results: list[OrtValue] = []

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        self._inputs[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self._inputs[name] = ortvalue

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: npt.DTypeLike | int,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        require_cpu(device_type)
        self._inputs[name] = value_at(buffer_ptr, element_type, shape)

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: npt.DTypeLike | int | None = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Without `buffer_ptr`, each run makes a new value."""
        require_cpu(device_type)
        if buffer_ptr is None:
            self._targets[self._session._output(name).name] = None
        elif element_type is None or shape is None:
            raise InvalidArgument("buffer_ptr needs element_type and shape")
        else:
            self.bind_ortvalue_output(name, value_at(buffer_ptr, element_type, shape))

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._targets[self._session._output(name).name] = ortvalue

    def get_outputs(self) -> list[OrtValue]:
        """Those of the last run, in the order in which they were bound."""
        return list(self._results)

    def copy_outputs_to_cpu(self) -> list[Any]:
        return [value.numpy().copy() if value.is_tensor() else value._value for value in self._results]

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._targets.clear()
        self._results = []

    def synchronize_inputs(self) -> None:
        """Values in the CPU's memory are always ready."""

    def synchronize_outputs(self) -> None:
        """Values in the CPU's memory are always ready."""

    def _run(self, session: InferenceSession, options: RunOptions | None) -> None:
        if not self._targets:
            raise InvalidArgument("no output is bound")
        results = session.run_with_ort_values(list(self._targets), self._inputs, options)
        for (name, target), result in zip(self._targets.items(), results, strict=True):
            try:
                if target is not None:
                    target.update_inplace(result)
            except ValueError as error:
                raise InvalidArgument(f"the output {quoted(name)}: {error}") from None
        self._results = [target or result for target, result in zip(self._targets.values(), results, strict=True)]
