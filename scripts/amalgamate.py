#!/usr/bin/env python3
"""Joins the headers under include/ into single_include/onnxlite.hpp.

Each header stands once, after those that it includes, and under the conditions on which the library includes it.

A kernel's body is compiled once per instruction set. So that its text stands only once too, the single header includes
itself, with a macro set that selects the bodies. Each such inclusion reads the whole file again, so the headers with
kernels are gathered in one place and their bodies share few sections.
"""

import argparse
import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENTRY = "onnxlite.hpp"
FOR_EACH_ISA = "onnxlite/backends/cpu/isa/for_each_isa.inl"
INCLUDE = re.compile(r'\s*#\s*include\s+"(onnxlite/[^"]+)"')
BODY = re.compile(r'\s*#\s*define\s+ONNXLITE_KERNEL_FILE\s+"([^"]+)"')
DIRECTIVE = re.compile(r"\s*#\s*(ifdef|ifndef|if|elif|else|endif)\b\s*(.*?)\s*(//.*)?$")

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

Tests = frozenset[str]  # All hold.
Condition = frozenset[Tests]  # One holds.
ALWAYS: Condition = frozenset({frozenset()})


@functools.cache
def lines_of(name: str) -> list[str]:
    return (ROOT / "include" / name).read_text(encoding="utf-8").splitlines()


def is_header(name: str) -> bool:
    return name.endswith(".hpp")


def with_tests(name: str) -> Iterator[tuple[str, Tests]]:
    """Each line, and the tests of the `#if` branches around it."""
    levels: list[list[str]] = []
    for line in lines_of(name):
        if directive := DIRECTIVE.match(line):
            word, rest = directive[1], directive[2]
            test = {"ifdef": f"defined({rest})", "ifndef": f"!defined({rest})"}.get(word, f"({rest})")
            if word.startswith("if"):
                levels.append([test])
            elif word == "endif":
                levels.pop()
            else:
                levels[-1][-1:] = [f"!{levels[-1][-1]}", *([test] if word == "elif" else [])]
        yield line, frozenset(test for level in levels for test in level)


@functools.cache
def includes_of(name: str) -> list[tuple[str, Tests]]:
    found = ((INCLUDE.match(line), tests) for line, tests in with_tests(name))
    return [(match[1], tests) for match, tests in found if match and is_header(match[1])]


def has_bodies(name: str) -> bool:
    return any(BODY.match(line) for line in lines_of(name))


@functools.cache
def needs_kernels(name: str) -> bool:
    return has_bodies(name) or any(needs_kernels(other) for other, _ in includes_of(name))


def extends_kernels(name: str) -> bool:
    """It adds to one instruction set's namespace, and may use there what the bodies of its includes define."""
    return needs_kernels(name) and any(re.match(r"namespace [\w:]*isa_", line) for line in lines_of(name))


def in_order(names: list[str], done: dict[str, None]) -> dict[str, None]:
    """Adds the headers to `done`, each after those that it includes."""
    for name in names:
        if name not in done:
            in_order([other for other, _ in includes_of(name)], done)
            done[name] = None
    return done


def either(a: Condition, b: Condition) -> Condition:
    return frozenset(tests for tests in a | b if not any(other < tests for other in a | b))


def conditions_of(headers: list[str]) -> dict[str, Condition]:
    conditions = {ENTRY: ALWAYS}
    for name in reversed(headers):
        for other, tests in includes_of(name):
            ways = frozenset(way | tests for way in conditions[name])
            conditions[other] = either(conditions.get(other, frozenset()), ways)
    return conditions


class Amalgamator:
    def __init__(self) -> None:
        self.headers = list(in_order([ENTRY], {}))
        self.conditions = conditions_of(self.headers)
        self.out: list[str] = []
        self.condition = ALWAYS
        self.sections: list[list[tuple[str, Condition]]] = []
        self.waiting_bodies: list[tuple[str, Condition]] = []

    def go_under(self, condition: Condition) -> None:
        if condition == self.condition:
            return
        self.out += ["#endif"] if self.condition != ALWAYS else []
        ways = sorted(" && ".join(sorted(tests)) for tests in condition)
        self.out += ["", "#if " + " || ".join(f"({way})" for way in ways)] if condition != ALWAYS else []
        self.condition = condition

    def add_file(self, name: str) -> None:
        self.out += ["", f"// ---- {name}"]
        lines = list(with_tests(name))
        last_body = max((index for index, (line, _) in enumerate(lines) if BODY.match(line)), default=-1)
        for index, (line, tests) in enumerate(lines):
            included = INCLUDE.match(line)
            if body := BODY.match(line):
                if tests:
                    sys.exit(f"{body[1]}: put the `#if` inside this file, and not around the place that names it")
                self.waiting_bodies.append((body[1], self.condition))
            elif not included:
                self.out += [line] if line != "#pragma once" else []
            elif name == ENTRY and included[1] == includes_of(ENTRY)[0][0]:
                self.add_headers()
            elif not is_header(included[1]) and included[1] != FOR_EACH_ISA:
                self.add_file(included[1])
            # A header that goes on to compile a body for an extension of an instruction set builds on its bodies.
            if index == last_body and any(
                (match := INCLUDE.match(later)) and match[1] != FOR_EACH_ISA for later, _ in lines[index:]
            ):
                self.compile_waiting_bodies()

    def add_headers(self) -> None:
        done = in_order([name for name in self.headers if not needs_kernels(name)], {})
        last_kernel = list(in_order([name for name in self.headers if has_bodies(name)], done))[-1]
        for name in list(in_order([ENTRY], done))[:-1]:
            if extends_kernels(name) and not has_bodies(name):
                self.compile_waiting_bodies()
            self.go_under(self.conditions[name])
            self.add_file(name)
            if name == last_kernel:
                self.compile_waiting_bodies()
        self.go_under(ALWAYS)

    def compile_waiting_bodies(self) -> None:
        if not self.waiting_bodies:
            return
        before = self.condition
        self.go_under(functools.reduce(either, (condition for _, condition in self.waiting_bodies)))
        self.sections.append(self.waiting_bodies)
        self.waiting_bodies = []
        self.out += ["", f"#define ONNXLITE_KERNEL_SECTION {len(self.sections)}"]
        self.out += [line for line in lines_of(FOR_EACH_ISA) if line != "#undef ONNXLITE_KERNEL_FILE"]
        self.out += ["#undef ONNXLITE_KERNEL_SECTION"]
        self.go_under(before)

    def text(self) -> str:
        licence = (ROOT / "LICENSE").read_text(encoding="utf-8").strip().splitlines()
        self.out = [OPENING.format(licence="\n".join(f"// {line}".rstrip() for line in licence))]
        self.add_file(ENTRY)
        self.out += ["", "#undef ONNXLITE_KERNEL_FILE"]
        for number, bodies in enumerate(self.sections, 1):
            self.out += ["", f"#elif defined(ONNXLITE_KERNEL_SECTION) && ONNXLITE_KERNEL_SECTION == {number}"]
            for name, condition in bodies:
                self.go_under(condition)
                self.add_file(name)
            self.go_under(ALWAYS)
        return re.sub(r"\n{3,}", "\n\n", "\n".join([*self.out, "", "#endif", ""]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is stale")
    parser.add_argument("--output", "-o", type=Path, default=ROOT / "single_include" / ENTRY)
    options = parser.parse_args()
    text = Amalgamator().text()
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
