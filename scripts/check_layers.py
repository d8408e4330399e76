#!/usr/bin/env python3
"""Checks that each folder of the library includes only from itself and the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["core", "platform", "wire", "model", "graph", "kernels", "ops", "passes", "plan", "exec", "toolkit"]
# These know nothing of ONNX, so they skip the layers that do.
LIMITED = {"kernels": ["core", "platform", "kernels"]}
INCLUDE = re.compile(r'\s*#\s*(?:include|define\s+\w+)\s*["<]onnxlite/(\w+)/')
SYSTEM = re.compile(r"\s*#\s*include\s*<(sys/\w+\.h|unistd\.h|fcntl\.h|windows\.h|pthread\.h|sched\.h)>")


def lines_of(folder: Path) -> Iterator[tuple[Path, str, str]]:
    for path in sorted(folder.rglob("*.[hci][pn][pl]")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            yield path, f"{path.relative_to(ROOT)}:{number}", line


def faults() -> Iterator[str]:
    library = ROOT / "include" / "onnxlite"
    for path, place, line in lines_of(library):
        layer = path.relative_to(library).parts[0]
        if layer not in LAYERS:
            yield f"{path.relative_to(ROOT)}: is in none of the layers"
            continue
        allowed = LIMITED.get(layer, LAYERS[: LAYERS.index(layer) + 1])
        if (found := INCLUDE.match(line)) and found[1] not in allowed:
            yield f"{place}: {layer}/ may not include from {found[1]}/"
        if (found := SYSTEM.match(line)) and layer != "platform":
            yield f"{place}: only platform/ may include <{found[1]}>"
    for _, place, line in lines_of(ROOT / "examples"):
        if INCLUDE.match(line) or re.search(r"\b(ol|onnxlite)::detail\b", line):
            yield f"{place}: examples use only <onnxlite.hpp> and its public names"


if __name__ == "__main__":
    sys.exit("\n".join(dict.fromkeys(faults())) or 0)
