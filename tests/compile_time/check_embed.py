#!/usr/bin/env python3
"""Checks that onnxlite_embed follows changes of a model and its external data, and that a StaticExecutor reads both."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

TOP = Path(__file__).resolve().parents[2]

PROJECT = f"""
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
include("{TOP}/cmake/Embed.cmake")
foreach(program bytes planned)
    add_executable(${{program}} ${{program}}.cpp)
    target_include_directories(${{program}} PRIVATE "{TOP}/include")
    onnxlite_embed(${{program}} "my models/net.onnx" NAME net)
endforeach()
"""

# Quick to compile, so it is the one that is built after every change.
BYTES = """
#include <iostream>
#include "net.hpp"
int main() { std::cout << net << net.external_data[0][1]; }
"""

PLANNED = """
#include <onnxlite.hpp>
#include <cstdio>
#include "net.hpp"
int main() {
    onnxlite::StaticExecutor<net> executor;
    executor.input<"x">()[0] = 10;
    executor.input<"x">()[1] = 20;
    executor.run().value();
    std::printf("%g %g", executor.output<"y">()[0], executor.output<"y">()[1]);
}
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.model = folder / "my models" / "net.onnx"
        self.data = self.model.with_name("net weights.bin")
        self.model.parent.mkdir()
        for name, text in {"CMakeLists.txt": PROJECT, "bytes.cpp": BYTES, "planned.cpp": PLANNED}.items():
            (folder / name).write_text(text)
        self.write_model("Add")
        self.write_weights([1, 2])
        self.run("cmake", "-G", "Ninja", "-B", "build")

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout

    def write(self, path, content):
        time.sleep(0.05)  # File times are coarse, and the file has to be newer than the last build.
        path.write_bytes(content)

    def write_model(self, op):
        weights = numpy_helper.from_array(np.zeros(2, np.float32), "w")
        onnx.external_data_helper.set_external_data(weights, self.data.name)
        weights.ClearField("raw_data")
        x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2]) for name in "xy")
        graph = helper.make_graph([helper.make_node(op, ["x", "w"], ["y"])], "net", [x], [y], [weights])
        self.write(
            self.model, helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
        )

    def write_weights(self, numbers):
        self.write(self.data, np.array(numbers, np.float32).tobytes())

    def output_of(self, program):
        self.run("cmake", "--build", "build", "--target", program)
        return self.run(f"build/{program}")

    def check_bytes(self):
        assert self.output_of("bytes") == self.model.read_bytes() + self.data.read_bytes(), "the bytes are stale"


def first_build_embeds_both_files(project):
    project.check_bytes()


def nothing_is_built_twice(project):
    assert b"no work to do" in project.run("cmake", "--build", "build", "--target", "bytes")


def a_changed_model_is_embedded_again(project):
    project.write_model("Mul")
    project.check_bytes()


def changed_external_data_is_embedded_again(project):
    project.write_weights([3, 4])
    project.check_bytes()


def static_executor_reads_the_external_data(project):
    output = project.output_of("planned")
    assert output == b"30 80", output


# Each builds on those before it.
CHECKS = [
    first_build_embeds_both_files,
    nothing_is_built_twice,
    a_changed_model_is_embedded_again,
    changed_external_data_is_embedded_again,
    static_executor_reads_the_external_data,
]


def main():
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        for check in CHECKS:
            try:
                check(project)
            except AssertionError as error:
                print(f"FAIL {check.__name__}: {error}")
                failed += 1
    print(f"{len(CHECKS) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
