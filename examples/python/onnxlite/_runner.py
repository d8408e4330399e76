"""What a session and a stream have in common: the ports, and a run on any kind of input."""

from collections.abc import Iterable, Mapping
from typing import Any

from _onnxlite import native
from onnxlite._arrays import NUMPY_TYPES
from onnxlite._errors import InvalidArgument, quoted
from onnxlite._ports import NodeArg, ValueType, types_of
from onnxlite._values import native_feed


class Runner:
    def _start(self, model: native.Model, options: native.Options, is_stream: bool) -> None:
        self._native = native.Session.create(model, options, is_stream)
        self._types = types_of(model)
        self._inputs = self._described(self._native.inputs())
        self._outputs = self._described(self._native.outputs())
        self._has_other_types = any(output._type.element not in NUMPY_TYPES for output in self._outputs)

    def _described(self, ports: list[tuple[str, int, list[int] | None]]) -> list[NodeArg]:
        unknown = ValueType()
        return [
            NodeArg(name, self._types.get(name, unknown).with_inferred(number, shape)) for name, number, shape in ports
        ]

    def get_inputs(self) -> list[NodeArg]:
        """The inputs that a run needs."""
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        return list(self._outputs)

    def release_memory(self) -> None:
        """Gives back the working memory that earlier runs have left. The weights and any state stay."""
        self._native.release_memory()

    def _output(self, name: str) -> NodeArg:
        for output in self._outputs:
            if output.name == name:
                return output
        known = ", ".join(quoted(output.name) for output in self._outputs)
        raise InvalidArgument(f"the model has no output {quoted(name)}; expected {known}")

    def _convert_and_run(
        self, names: Iterable[str] | None, inputs: Mapping[str, Any], terminate: native.Flag | None
    ) -> list[Any]:
        """For what the native module does not take as it is."""
        if isinstance(names, str):
            raise TypeError(f"the output names must be a list or None, not the string {names!r}")
        chosen = None if names is None else [self._output(name).name for name in names]
        results = self._native.run(chosen, native_feed(inputs, self._types), terminate)
        assert results is not None
        return results
