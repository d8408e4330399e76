"""onnxlite_embed follows changes of a model and its external data, and a StaticExecutor reads both."""

import subprocess
import time

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from support.programs import ROOT, need, run

pytestmark = pytest.mark.slow

PROJECT = f"""
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
include("{ROOT}/cmake/Embed.cmake")
foreach(program bytes planned)
    add_executable(${{program}} ${{program}}.cpp)
    target_include_directories(${{program}} PRIVATE "{ROOT}/include")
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
        self.run(need("cmake"), "-G", "Ninja", "-B", "build")

    def run(self, *command):
        return run(*command, cwd=self.folder)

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

    def build(self, program):
        return self.run("cmake", "--build", "build", "--target", program)

    def check_bytes(self):
        self.build("bytes")
        embedded = subprocess.run([self.folder / "build/bytes"], capture_output=True, check=True).stdout
        assert embedded == self.model.read_bytes() + self.data.read_bytes(), "the bytes are stale"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_it_embeds_again_after_each_change_and_only_then(project):
    project.check_bytes()
    assert "no work to do" in project.build("bytes")
    project.write_model("Mul")
    project.check_bytes()
    project.write_weights([3, 4])
    project.check_bytes()


def test_a_static_executor_reads_the_external_data(project):
    project.build("planned")
    assert project.run("build/planned") == "11 22"
