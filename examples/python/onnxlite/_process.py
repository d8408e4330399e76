"""What concerns the whole process: providers, the seed, and which thread hears Ctrl-C."""

import os
import sys
import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from _onnxlite import native
from onnxlite._errors import Unsupported

CPU_PROVIDER = "CPUExecutionProvider"
Providers = Sequence[str | tuple[str, Mapping[Any, Any]]]

_seed: int | None = None


def get_available_providers() -> list[str]:
    return [CPU_PROVIDER]


def get_all_providers() -> list[str]:
    return get_available_providers()


def choose_providers(wanted: Providers | None) -> list[str]:
    """The list is in order of preference, so it is an error only if none of it can be had."""
    entries = [wanted] if isinstance(wanted, str) else wanted or [CPU_PROVIDER]
    names = [entry if isinstance(entry, str) else entry[0] for entry in entries]
    available = get_available_providers()
    chosen = [name for name in dict.fromkeys(names) if name in available]
    missing = f"onnxlite has no {', '.join(name for name in names if name not in available)}"
    if not chosen:
        raise Unsupported(f"{missing}; add one of {available} to the providers")
    if names[0] != chosen[0]:
        warnings.warn(f"{missing}, so the model runs on {chosen[0]}", stacklevel=3)
    return chosen


def get_device() -> str:
    return "CPU"


def get_version_string() -> str:
    return native.version


def get_build_info() -> str:
    return f"onnxlite {native.version}"


def set_seed(seed: int) -> None:
    """Seeds the random operators of the sessions that are made from now on. Otherwise each draws other numbers."""
    global _seed
    _seed = seed % 2**64


def next_seed() -> int:
    return int.from_bytes(os.urandom(8), "little") if _seed is None else _seed


def disable_telemetry_events() -> None:
    """onnxlite collects and sends nothing."""


def enable_telemetry_events() -> None:
    """onnxlite collects and sends nothing."""


def set_default_logger_severity(severity: int) -> None:
    """onnxlite keeps no log."""


def set_default_logger_verbosity(verbosity: int) -> None:
    """onnxlite keeps no log."""


def preload_dlls(cuda: bool = True, cudnn: bool = True, msvc: bool = True, directory: str | None = None) -> None:
    """onnxlite needs no other library."""


native.set_main_thread(threading.main_thread().ident or 0)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: native.set_main_thread(threading.get_ident()))
