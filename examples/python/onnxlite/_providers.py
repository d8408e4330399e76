"""Execution providers: the CPU, and a GPU through Vulkan."""

import functools
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from _onnxlite import native
from onnxlite._errors import InvalidArgument, Unsupported

CPU_PROVIDER = "CPUExecutionProvider"
VULKAN_PROVIDER = "VulkanExecutionProvider"
VULKAN_OPTIONS = ("device_id", "cache_folder")

Providers = Sequence[str | tuple[str, Mapping[Any, Any]]]
ChosenProviders = dict[str, dict[str, str]]  # In order of preference, each with its options.


def get_available_providers() -> list[str]:
    """Those of this build. Many packages pass this list on as it is, so the CPU comes first."""
    return get_all_providers() if native.has_vulkan else [CPU_PROVIDER]


def get_all_providers() -> list[str]:
    return [CPU_PROVIDER, VULKAN_PROVIDER]


def get_device() -> str:
    return "CPU"


def choose_providers(wanted: Providers | None, options: Sequence[Mapping[Any, Any]] | None = None) -> ChosenProviders:
    """The list is in order of preference, so it is an error only if this build has none of it."""
    entries = [wanted] if isinstance(wanted, str) else wanted or [CPU_PROVIDER]
    if wanted and options and len(options) != len(entries):
        raise InvalidArgument(f"there are {len(entries)} providers, and options for {len(options)}")
    given: dict[str, Mapping[Any, Any]] = {}
    for index, entry in enumerate(entries):
        name, own = (entry, options[index] if options else {}) if isinstance(entry, str) else entry
        given.setdefault(name, own)
    if next(iter(given)) == VULKAN_PROVIDER and not native.has_vulkan:
        raise Unsupported("onnxlite was built without Vulkan; install libvulkan-dev, and then onnxlite again")
    available = get_available_providers()
    chosen = [name for name in given if name in available]
    missing = f"onnxlite has no {', '.join(name for name in given if name not in available)}"
    if not chosen:
        raise Unsupported(f"{missing}; add one of {available} to the providers")
    if next(iter(given)) != chosen[0]:
        warnings.warn(f"{missing}, so the model runs on {chosen[0]}", stacklevel=3)
    if chosen[0] == CPU_PROVIDER:
        return {CPU_PROVIDER: {}}
    return {VULKAN_PROVIDER: _vulkan_options(given[VULKAN_PROVIDER]), CPU_PROVIDER: {}}


def _vulkan_options(given: Mapping[Any, Any]) -> dict[str, str]:
    options = {str(key): str(value) for key, value in given.items()}
    for key in options.keys() - VULKAN_OPTIONS:
        raise InvalidArgument(f"{VULKAN_PROVIDER} has no option {key!r}; expected {' or '.join(VULKAN_OPTIONS)}")
    index = options.get("device_id", "0")
    if not (index.isascii() and index.isdigit() and len(index) < 10):
        raise InvalidArgument(f"device_id is {index!r}; expected the number of a device in 'onnxlite devices'")
    return options


def device_of(providers: ChosenProviders) -> native.Device:
    if VULKAN_PROVIDER not in providers:
        return native.Device()
    options = providers[VULKAN_PROVIDER]
    index = int(options["device_id"]) if "device_id" in options else None
    device = _open_gpu(os.getpid(), index, options.get("cache_folder", ""))
    if device.is_lost:
        _open_gpu.cache_clear()
        return _open_gpu(os.getpid(), index, options.get("cache_folder", ""))
    return device


@functools.cache
def _open_gpu(process: int, index: int | None, cache_folder: str) -> native.Device:
    """Sessions share a device and its compiled shaders, but a forked child cannot use its parent's."""
    return native.Device.open(index, os.fsencode(cache_folder))
