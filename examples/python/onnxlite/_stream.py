"""Stream: a model that carries state from one run to the next."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from _onnxlite import native
from onnxlite._options import Precision, native_precision
from onnxlite._process import next_seed
from onnxlite._providers import Providers, choose_providers, device_of
from onnxlite._runner import Runner
from onnxlite._source import ModelLike, Source
from onnxlite._values import plain_result


class State(NamedTuple):
    """What one run returns in `output` is fed to `input` in the next. `shape` is that of the zeros it starts from."""

    output: str
    input: str
    shape: Sequence[int] | None = None


class Stream(Runner):
    """One thread at a time may use it. For several streams at once, make a `clone` for each."""

    def __init__(
        self,
        model: ModelLike,
        state: Iterable[State] | Mapping[str, str] = (),
        *,
        threads: int = 1,
        flush_denormals: bool = False,
        precision: Precision = "float",
        providers: Providers | None = None,
    ) -> None:
        """As a dict, `state` leads from each output to the input that it feeds."""
        options = native.Options()
        options.threads, options.flush_denormals, options.seed = threads, flush_denormals, next_seed()
        options.precision = native_precision(precision)
        options.device = device_of(choose_providers(providers))
        ties = [State(*tie) for tie in (state.items() if isinstance(state, Mapping) else state)]
        for tie in ties:
            options.add_state(*tie)
        self._start(Source(model).model, options, is_stream=True)
        # The next run reads the state where it lies, so no array may share that memory.
        hidden = {tie.output for tie in ties}
        self._outputs = [output for output in self._outputs if output.name not in hidden]
        self._names = [output.name for output in self._outputs]

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs that are not state, by name. An input that is state may be given, which sets it."""
        results = self._native.run(self._names, inputs, None)
        if results is None:
            results = self._convert_and_run(self._names, inputs, None)
        return dict(zip(self._names, plain_result(results) if self._has_other_types else results, strict=False))

    def reset(self) -> None:
        """Takes the state back to where it started."""
        self._native.reset()

    def clone(self) -> Stream:
        """Another stream on the same weights, whose state starts afresh."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _native=self._native.clone())
        return other

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Stream cannot be pickled or copied with its state; use clone(), or make one in each process")
