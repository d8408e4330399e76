#!/usr/bin/env python3
"""Checks that each part of the library includes only from itself and the parts before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "include" / "onnxlite"
PUBLIC = ["operators.hpp", "static.hpp", "run.hpp", "toolkit.hpp", "vulkan.hpp"]
TOOLKIT = ["io", "edit", "check", "compare", "inspect", "convert", "simplify", "quantize"]
BACKENDS = ["backends/cpu/", "backends/fixed/", "backends/mcu/", "backends/vulkan/"]
CHOICES = ["backends/choice.hpp", "backends/static_choice.hpp", "vulkan.hpp"]

# A file belongs to the longest of these that its path starts with.
LAYERS = ["core/", "platform/", "ops/loops/", "backends/cpu/isa/", "wire/", "model/", "graph/", "backends/target.hpp"]
LAYERS += ["ops/", "passes/", "plan/", "exec/", "backends/plain.hpp", *BACKENDS, "backends/"]
LAYERS += [*(f"toolkit/{name}/" for name in TOOLKIT), *PUBLIC]

INCLUDE = re.compile(r'\s*#\s*(?:include|define\s+\w+)\s*["<]onnxlite/([\w/.]+)')
SYSTEM = re.compile(r"\s*#\s*include\s*<(sys/\w+\.h|(?:dirent|dlfcn|fcntl|pthread|sched|unistd|windows)\.h)>")


def lines_of(folder: Path) -> Iterator[tuple[Path, str, str]]:
    for path in sorted(folder.rglob("*.[hci][pn][pl]")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            yield path, f"{path.relative_to(ROOT)}:{number}", line


def layer_of(name: str) -> str | None:
    return max((layer for layer in LAYERS if name.startswith(layer)), key=len, default=None)


def objection(name: str, included: str) -> str | None:
    """Why the library's file `name` may not include that one."""
    own, other = layer_of(name), layer_of(included)
    if own is None or other is None:
        return "it is in none of the layers"
    if LAYERS.index(other) > LAYERS.index(own):
        return f"{own} stands under {other}"
    if included.startswith(tuple(BACKENDS)) and not name.startswith((*BACKENDS, *CHOICES)):
        return f"only {', '.join(CHOICES)} name a back end"
    if name.startswith(tuple(BACKENDS)) and other == "exec/":
        return "a back end serves both executors, and knows neither"
    if own.startswith("toolkit/") and other == "backends/":
        return "the toolkit gets its operators from its caller"
    return None


def faults() -> Iterator[str]:
    for path, place, line in lines_of(LIBRARY):
        name = path.relative_to(LIBRARY).as_posix()
        if (found := INCLUDE.match(line)) and (reason := objection(name, found[1])):
            yield f"{place}: may not include {found[1]}: {reason}"
        if (found := SYSTEM.match(line)) and not name.startswith("platform/"):
            yield f"{place}: only platform/ may include <{found[1]}>"
    for _, place, line in lines_of(ROOT / "examples"):
        found = INCLUDE.match(line)
        if (found and found[1] not in PUBLIC) or re.search(r"\b(ol|onnxlite)::detail\b", line):
            yield f"{place}: examples use only the public headers and names"


if __name__ == "__main__":
    sys.exit("\n".join(dict.fromkeys(faults())) or 0)
