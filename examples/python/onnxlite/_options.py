"""SessionOptions and RunOptions. What only tunes onnxruntime is accepted, and what we cannot do is refused."""

import dataclasses
import enum
import os
from typing import Any, Literal, NoReturn

from _onnxlite import native
from onnxlite._errors import InvalidArgument, Unsupported
from onnxlite._process import next_seed

Precision = Literal["float", "half"]


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(enum.IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


# For each entry that does more than tune: the values that ask for nothing, and why the others are refused.
_REFUSED_ENTRIES = {
    "session.load_model_format": (("", "ONNX"), "it reads only .onnx files"),
    "session.save_model_format": (("", "ONNX"), "it writes only .onnx files"),
    "session.disable_cpu_ep_fallback": (("0",), "it runs every node on the CPU"),
    "session.model_external_initializers_file_folder_path": (("",), "open the model by its path"),
    "session.collect_node_memory_stats_to_file": (("",), "it keeps no such figures"),
    "session.compile_only": (("0",), "it writes no compiled models"),
    "ep.context_enable": (("0",), "it writes no compiled models"),
}


def _refuse(option: str, advice: str) -> NoReturn:
    raise Unsupported(f"onnxlite does not support {option}: {advice}")


def native_precision(precision: Precision) -> native.Precision:
    if precision not in ("float", "half"):
        raise InvalidArgument(f"precision is {precision!r}; expected 'float' or 'half'")
    return native.Precision[precision.upper()]


def _entry(entries: dict[str, str], key: str) -> str:
    if key not in entries:
        raise InvalidArgument(f"the options have no entry {key!r}")
    return entries[key]


@dataclasses.dataclass(slots=True)
class SessionOptions:
    """The first four members and `precision` have an effect. The others only tune onnxruntime."""

    intra_op_num_threads: int = 0
    optimized_model_filepath: str | os.PathLike[str] = ""
    enable_profiling: bool = False
    profile_file_prefix: str = "onnxruntime_profile_"
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    # Programs lower it to load sooner, or to avoid a fault of onnxruntime's. Without its passes onnxlite would run on
    # its reference loops, twenty times as slowly.
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    inter_op_num_threads: int = 0
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    precision: Precision = "float"
    _entries: dict[str, str] = dataclasses.field(default_factory=dict, init=False)
    _sizes: dict[str, int] = dataclasses.field(default_factory=dict, init=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        if key in _REFUSED_ENTRIES and value not in _REFUSED_ENTRIES[key][0]:
            _refuse(f"{key}={value}", _REFUSED_ENTRIES[key][1])
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def add_free_dimension_override_by_denotation(self, denotation: str, size: int) -> NoReturn:
        _refuse("denotations", "use add_free_dimension_override_by_name")

    def register_custom_ops_library(self, path: str) -> NoReturn:
        _refuse("register_custom_ops_library", "such a library is written for onnxruntime's C interface")

    def add_initializer(self, name: str, value: Any) -> NoReturn:
        _refuse("add_initializer", "store the tensor in the model, or make it an input")

    def add_external_initializers(self, names: Any, values: Any) -> NoReturn:
        _refuse("add_external_initializers", "store the tensors in the model, or in a file beside it")

    def add_external_initializers_from_files_in_memory(self, names: Any, buffers: Any, lengths: Any) -> NoReturn:
        _refuse("external data in memory", "open the model by its path")

    def has_providers(self) -> bool:
        return False

    def _native(self) -> native.Options:
        options = native.Options()
        options.threads = max(0, int(self._entries.get("session.intra_op_num_threads", self.intra_op_num_threads)))
        options.profile = bool(self.enable_profiling)
        options.flush_denormals = self._entries.get("session.set_denormal_as_zero") == "1"
        options.seed = next_seed()
        options.precision = native_precision(self.precision)
        return options


class RunOptions:
    """Setting `terminate`, from any thread, ends the runs that were given these options."""

    __slots__ = (
        "_entries",
        "_flag",
        "log_severity_level",
        "log_verbosity_level",
        "logid",
        "only_execute_path_to_fetches",
    )

    def __init__(self) -> None:
        self._entries: dict[str, str] = {}
        self._flag = native.Flag()
        self.log_severity_level = -1
        self.log_verbosity_level = 0
        self.logid = ""
        self.only_execute_path_to_fetches = False

    @property
    def terminate(self) -> bool:
        return self._flag.get()

    @terminate.setter
    def terminate(self, is_set: bool) -> None:
        self._flag.set(bool(is_set))

    def add_run_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)

    def add_active_adapter(self, adapter: Any) -> NoReturn:
        _refuse("LoRA adapters", "give their weights as inputs of the run")
