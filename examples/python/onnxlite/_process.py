"""What concerns the whole process: the seed, and which thread hears Ctrl-C."""

import os
import sys
import threading

from _onnxlite import native

_seed: int | None = None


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
