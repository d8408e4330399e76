#!/usr/bin/env python3
"""Joins the headers under include/ into single_include/onnxlite.hpp.

A kernel's body is compiled once per instruction set. So that its text stands only once, the single header includes
itself, with a macro set that selects the bodies. Each such inclusion reads the whole file again, so the headers of
backends/cpu/ are gathered in one place and their bodies share one section.
"""

import argparse
import itertools
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENTRY = "onnxlite.hpp"
FOR_EACH_ISA = "onnxlite/backends/cpu/isa/for_each_isa.inl"
INCLUDE = re.compile(r'\s*#\s*include\s+"(onnxlite/[^"]+)"')
BODY = re.compile(r'\s*#\s*define\s+ONNXLITE_KERNEL_FILE\s+"([^"]+)"')
DIRECTIVE = re.compile(r"\s*#\s*(if|el|endif)")

OPENING = """\
// onnxlite, a header-only C++20 runtime for ONNX models, as one file.
// Generated from include/ by scripts/amalgamate.py: make changes there.
//
{licence}

// This file includes itself to compile the kernels once per instruction set, so it cannot use `#pragma once`.
#if !defined(ONNXLITE_SINGLE_HEADER)
#define ONNXLITE_SINGLE_HEADER
#ifdef __FILE_NAME__
#define ONNXLITE_KERNEL_FILE __FILE_NAME__
#else
#define ONNXLITE_KERNEL_FILE "onnxlite.hpp"
#endif
"""

Branches = tuple[int, ...]  # The `#if` branches around a place, outermost first.


class Amalgamator:
    def __init__(self, include: Path) -> None:
        self.include = include
        self.out: list[str] = []
        self.places: dict[str, list[Branches]] = {}
        self.branch_numbers = itertools.count()
        self.sections: list[list[str]] = []
        self.waiting_bodies: list[str] = []
        self.gathering_at: Branches | None = None

    def lines_of(self, name: str) -> list[str]:
        return (self.include / name).read_text(encoding="utf-8").splitlines()

    def add_file(self, name: str, branches: Branches) -> None:
        if any(branches[: len(place)] == place for place in self.places.get(name, [])):
            return
        if name.startswith("onnxlite/backends/cpu/") and name.endswith(".hpp") and self.gathering_at is None:
            self.gather_kernels(name, branches)
            return
        lines = self.lines_of(name)
        is_once = "#pragma once" in lines
        # A header that first appears under an `#if` may have to appear again outside it.
        needs_guard = is_once and (bool(branches) or name in self.places)
        guard = re.sub(r"\W", "_", name).upper()
        if is_once:
            self.places.setdefault(name, []).append(branches)
        self.out += [f"#ifndef {guard}", f"#define {guard}"] if needs_guard else []
        self.out += ["", f"// ---- {name}"]
        self.add_lines(lines, branches)
        self.out += [f"#endif  // {guard}"] if needs_guard else []

    def add_lines(self, lines: list[str], branches: Branches) -> None:
        for line in lines:
            if directive := DIRECTIVE.match(line):
                branches = branches if directive[1] == "if" else branches[:-1]
                branches = branches if directive[1] == "endif" else (*branches, next(self.branch_numbers))
            if body := BODY.match(line):
                self.add_body(body[1], branches)
            elif included := INCLUDE.match(line):
                if included[1] != FOR_EACH_ISA:
                    self.add_file(included[1], branches)
            elif line != "#pragma once":
                self.out.append(line)

    def add_body(self, name: str, branches: Branches) -> None:
        can_wait = branches == self.gathering_at
        if not can_wait and self.waiting_bodies:
            sys.exit(f"{name}: put the `#if` inside this file, and not around the place that names it")
        self.waiting_bodies.append(name)
        if not can_wait:
            self.compile_waiting_bodies()

    def gather_kernels(self, first: str, branches: Branches) -> None:
        self.gathering_at = branches
        for name in [first, *self.kernels_used()]:
            self.add_file(name, branches)
        self.gathering_at = None
        self.compile_waiting_bodies()

    def kernels_used(self) -> list[str]:
        """The headers of backends/cpu/ that other parts of the library include."""
        found = [ENTRY]
        for name in found:
            if not name.startswith("onnxlite/backends/cpu/"):
                included = (match[1] for line in self.lines_of(name) if (match := INCLUDE.match(line)))
                found += [other for other in dict.fromkeys(included) if other not in found]
        return sorted(name for name in found if name.startswith("onnxlite/backends/cpu/") and name.endswith(".hpp"))

    def compile_waiting_bodies(self) -> None:
        if not self.waiting_bodies:
            return
        self.sections.append(self.waiting_bodies)
        self.waiting_bodies = []
        self.out += ["", f"#define ONNXLITE_KERNEL_SECTION {len(self.sections)}"]
        self.out += [line for line in self.lines_of(FOR_EACH_ISA) if line != "#undef ONNXLITE_KERNEL_FILE"]
        self.out += ["#undef ONNXLITE_KERNEL_SECTION"]

    def text(self) -> str:
        licence = (ROOT / "LICENSE").read_text(encoding="utf-8").strip().splitlines()
        self.out = [OPENING.format(licence="\n".join(f"// {line}".rstrip() for line in licence))]
        self.add_file(ENTRY, ())
        self.out += ["", "#undef ONNXLITE_KERNEL_FILE"]
        for number, bodies in enumerate(self.sections, 1):
            self.out += ["", f"#elif defined(ONNXLITE_KERNEL_SECTION) && ONNXLITE_KERNEL_SECTION == {number}"]
            for name in bodies:
                self.add_file(name, ())
        return re.sub(r"\n{3,}", "\n\n", "\n".join([*self.out, "", "#endif", ""]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is stale")
    parser.add_argument("--output", "-o", type=Path, default=ROOT / "single_include" / ENTRY)
    options = parser.parse_args()
    text = Amalgamator(ROOT / "include").text()
    if options.output.exists() and options.output.read_text(encoding="utf-8") == text:
        return 0
    if options.check:
        print(f"{options.output} is stale: run scripts/amalgamate.py", file=sys.stderr)
        return 1
    options.output.parent.mkdir(parents=True, exist_ok=True)
    partial = options.output.with_suffix(".partial")
    partial.write_text(text, encoding="utf-8", newline="\n")
    partial.replace(options.output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
