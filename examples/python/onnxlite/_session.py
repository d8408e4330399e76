"""InferenceSession."""

import copy
import dataclasses
import functools
import json
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from _onnxlite import native
from onnxlite._binding import IOBinding
from onnxlite._options import Precision, RunOptions, SessionOptions
from onnxlite._ort_value import OrtValue
from onnxlite._ports import NodeArg, types_of
from onnxlite._providers import CPU_PROVIDER, VULKAN_PROVIDER, Providers, choose_providers, device_of
from onnxlite._runner import Runner
from onnxlite._source import ModelLike, Source
from onnxlite._values import ort_value_of, plain_result


@dataclasses.dataclass
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


@functools.cache
def _background_threads(process: int) -> ThreadPoolExecutor:
    """For each process, because a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count(), "onnxlite")


class InferenceSession(Runner):
    """A model that is ready to run. Any number of threads may run it at once, and it can be pickled."""

    def __init__(
        self,
        path_or_bytes: ModelLike,
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        *,
        precision: Precision | None = None,
        **tuning: Any,
    ) -> None:
        """Further keywords, such as `disabled_optimizers`, only tune onnxruntime."""
        if not isinstance(sess_options, SessionOptions | None):
            raise TypeError(f"sess_options must be onnxlite's SessionOptions, not {type(sess_options)}")
        self._providers = choose_providers(providers, provider_options)
        self._sess_options = copy.deepcopy(sess_options) or SessionOptions()
        if precision is not None:
            self._sess_options.precision = precision
        self._source = Source(path_or_bytes)
        model = self._load()
        if path := self._sess_options.optimized_model_filepath:
            document = native.Document(model)
            document.optimize()
            document.save(os.fsencode(path), False)

    def _load(self) -> native.Model:
        model = self._source.model
        if self._sess_options._sizes:
            model = _with_sizes(model, self._sess_options._sizes)
        options = self._sess_options._native()
        options.device = device_of(self._providers)
        self._start(model, options, is_stream=False)
        self._metadata = model.metadata()
        # Before version 4 of the format, every initializer had to be an input too.
        self._stored_inputs = model.stored_inputs() if model.ir_version() >= 4 else []
        self._loaded_ns = time.time_ns()
        self._profile_path = ""
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_native"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def run(
        self, output_names: Iterable[str] | None, input_feed: Mapping[str, Any], run_options: RunOptions | None = None
    ) -> list[Any]:
        """The named outputs, or all. A tensor is an array, a sequence a list, and a map a dict."""
        results = self._native.run(output_names, input_feed, None) if run_options is None else None
        if results is None:
            results = self._run(output_names, input_feed, run_options)
        return plain_result(results) if self._has_other_types else results

    def _run(self, names: Iterable[str] | None, inputs: Mapping[str, Any], options: RunOptions | None) -> list[Any]:
        if options is None:
            return self._convert_and_run(names, inputs, None)
        results = self._native.run(names, inputs, options._flag)
        if results is None:
            results = self._convert_and_run(names, inputs, options._flag)
        if options._entries.get("memory.enable_memory_arena_shrinkage"):
            self.release_memory()
        return results

    def run_with_ort_values(
        self,
        output_names: Iterable[str] | None,
        input_dict_ort_values: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        outputs = [self._output(name) for name in output_names or ()] or self._outputs
        results = self._run([output.name for output in outputs], input_dict_ort_values, run_options)
        return [ort_value_of(result, output._type) for result, output in zip(results, outputs, strict=True)]

    def run_async(
        self,
        output_names: Iterable[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Returns at once. Another thread calls `callback(results, user_data, message)`, with "" on success."""
        inputs = dict(input_feed)

        def run_and_report() -> None:
            try:
                results, message = self.run(output_names, inputs, run_options), ""
            except Exception as error:
                results, message = [], str(error)
            callback(results, user_data, message)

        # The pool logs what a callback raises, once it is asked for the result.
        _background_threads(os.getpid()).submit(run_and_report).add_done_callback(lambda done: done.result())

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(self, iobinding: IOBinding, run_options: RunOptions | None = None) -> None:
        iobinding._run(self, run_options)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that a run may leave out, because the model stores a value for them."""
        return [NodeArg(name, self._types[name]) for name in self._stored_inputs]

    def get_modelmeta(self) -> ModelMetadata:
        return ModelMetadata(**copy.deepcopy(self._metadata))

    def get_session_options(self) -> SessionOptions:
        return copy.deepcopy(self._sess_options)

    def get_providers(self) -> list[str]:
        return list(self._providers)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return copy.deepcopy(self._providers)

    def set_providers(
        self, providers: Providers | None = None, provider_options: Sequence[Mapping[Any, Any]] | None = None
    ) -> None:
        chosen = choose_providers(providers, provider_options)
        if chosen != self._providers:
            moved = object.__new__(type(self))
            moved.__setstate__(self.__getstate__() | {"_providers": chosen})
            vars(self).update(vars(moved))

    def disable_fallback(self) -> None:
        """A run never moves to another provider."""

    def enable_fallback(self) -> None:
        """A run never moves to another provider."""

    def get_profiling_start_time_ns(self) -> int:
        return self._loaded_ns

    def end_profiling(self) -> str:
        """Writes the steps of all runs so far as a trace for Perfetto or Chrome, and returns the file's name."""
        if self._sess_options.enable_profiling and not self._profile_path:
            path = f"{self._sess_options.profile_file_prefix}_{time.strftime('%Y-%m-%d_%H-%M-%S')}_{id(self):x}.json"
            with open(path, "x") as file:
                json.dump([_trace_event(*step) for step in self._native.end_profile()], file)
            self._profile_path = path
        return self._profile_path

    # Packages read these two from onnxruntime's sessions, private though they are.
    @property
    def _model_path(self) -> str | None:
        return self._source.given if isinstance(self._source.given, str) else None

    @property
    def _model_bytes(self) -> bytes | None:
        return self._source.given if isinstance(self._source.given, bytes) else None


def _with_sizes(model: native.Model, sizes: Mapping[str, int]) -> native.Model:
    """One set of options may serve several models, so a name that this one lacks is no error."""
    names = {size for declared in types_of(model).values() for size in declared.shape or ()}
    document = native.Document(model)
    for name in sizes.keys() & names:
        document.set_dimension(name, sizes[name])
    return document.to_model()


def _trace_event(node: str, op_type: str, start: float, seconds: float, is_on_cpu: bool) -> dict[str, Any]:
    return {
        "cat": "Node",
        "name": f"{node or op_type}_kernel_time",
        "ph": "X",
        "pid": os.getpid(),
        "tid": 0,
        "ts": round(start * 1e6),
        "dur": round(seconds * 1e6),
        "args": {"op_name": op_type, "provider": CPU_PROVIDER if is_on_cpu else VULKAN_PROVIDER},
    }
