"""Compiles models into StaticExecutors in a shared library, and runs them on backend-test cases."""

import ctypes
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

TOP = Path(__file__).resolve().parents[2]
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fno-exceptions", "-fno-rtti", f"-I{TOP}/include"]
SHARED_FLAGS = ["-fPIC", "-fvisibility=hidden"]
ALLOCATOR = re.compile(r"\b(_Zn[wa]|_Zd[la]|malloc|calloc|realloc|free\b|aligned_alloc|posix_memalign)")

SILERO_PINS = 'PinValue<"sr", 16000>, PinShape<"input", 1, 576>, PinShape<"state", 2, 1, 128>'

# Folder, options, and whether it needs the compiler's limits raised.
REAL_MODELS = [
    ("mnist_sm", "", False),
    ("mnist_lg", "", False),
    ("mnist_8", "", False),
    ("unitree_g1_policy", "", True),
    ("dtln_stage1", "", True),
    ("micro_kws_qdq", "", True),
    ("silero_vad", SILERO_PINS, True),
    ("gtcrn_stream", "", True),
]


class Port(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_void_p),
        ("name_size", ctypes.c_size_t),
        ("data", ctypes.c_void_p),
        ("sizes", ctypes.POINTER(ctypes.c_int64)),
        ("rank", ctypes.c_size_t),
        ("bytes", ctypes.c_size_t),
    ]

    @property
    def label(self) -> str:
        return ctypes.string_at(self.name, self.name_size).decode()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.sizes[: self.rank])


class Net(ctypes.Structure):
    _fields_ = [
        ("inputs", ctypes.c_size_t),
        ("outputs", ctypes.c_size_t),
        ("object_bytes", ctypes.c_size_t),
        ("steps", ctypes.c_size_t),
        ("describe", ctypes.CFUNCTYPE(None, ctypes.POINTER(Port))),
        ("run", ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_size_t)),
    ]

    def ports(self) -> list[Port]:
        ports = (Port * (self.inputs + self.outputs))()
        self.describe(ports)
        return list(ports)


@dataclass
class Build:
    path: Path
    seconds: float
    peak_megabytes: float

    def nets(self, count: int) -> list[Net]:
        return list((Net * count).in_dll(ctypes.CDLL(str(self.path.resolve())), "models"))

    def allocator_symbols(self) -> list[str]:
        symbols = subprocess.run(["nm", "-u", self.path], capture_output=True, text=True, check=True).stdout
        return [line.split()[-1] for line in symbols.splitlines() if ALLOCATOR.search(line)]


def raised_limits(compiler: str) -> list[str]:
    if "clang" in compiler:
        return ["-fconstexpr-steps=2147483647"]
    return ["-fconstexpr-ops-limit=68719476736", "-fconstexpr-loop-limit=2147483647"]


def embed(cli: Path, model: Path, name: str, work: Path) -> None:
    subprocess.run([cli, "embed", model, "--name", name, "-o", work / f"{name}.hpp"], check=True)


def write_source(cli: Path, models: list[tuple[Path, str]], work: Path) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    lines = [f'#include "{TOP}/tests/compile_time/exported.hpp"']
    entries = []
    for index, (model, options) in enumerate(models):
        name = f"model_{index}"
        embed(cli, model, name, work)
        lines.append(f'#include "{name}.hpp"')
        entries.append(f"    Exported<StaticExecutor<{', '.join(filter(None, [name, options]))}>>::model,  // {model}")
    lines += ["using namespace onnxlite;", 'extern "C" __attribute__((visibility("default")))']
    lines += ["const ExportedModel models[] = {", *entries, "};", ""]
    source = work / "models.cpp"
    source.write_text("\n".join(lines))
    return source


def compile_timed(command: list[str], output: Path) -> Build:
    """The time is the processor's, so that waiting for it does not count."""
    process = subprocess.Popen([*command, "-o", str(output)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{output} does not compile")
    return Build(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def build_library(compiler: str, source: Path, flags: list[str]) -> Build:
    return compile_timed([compiler, *FLAGS, *SHARED_FLAGS, "-shared", *flags, str(source)], source.with_suffix(".so"))


def read_tensors(folder: Path, kind: str) -> list[np.ndarray]:
    count = len(list(folder.glob(f"{kind}_*.pb")))
    return [numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{index}.pb")) for index in range(count)]


def feed(net: Net, case: Path, data_set: Path) -> bool:
    """False if the data set has other shapes than those that were compiled."""
    graph = onnx.load(case / "model.onnx", load_external_data=False).graph
    stored = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in stored]
    values = dict(zip(names, read_tensors(data_set, "input"), strict=True))
    ports = net.ports()[: net.inputs]
    if any(values[port.label].shape != port.shape for port in ports):
        return False
    for port in ports:
        value = values[port.label]
        sign_extended = value.astype(np.int8) if value.dtype.name in ("int2", "int4") else value
        ctypes.memmove(port.data, sign_extended.tobytes(), port.bytes)
    return True


def check_outputs(net: Net, case: Path, data_set: Path) -> None:
    settings = case / "data.json"
    tolerance = {"rtol": 1e-3, "atol": 1e-7} | (json.loads(settings.read_text()) if settings.exists() else {})
    for port, expected in zip(net.ports()[net.inputs :], read_tensors(data_set, "output"), strict=True):
        actual = np.frombuffer(ctypes.string_at(port.data, port.bytes), expected.dtype).reshape(port.shape)
        assert actual.shape == expected.shape, f"{port.label} has the shape {actual.shape}"
        if expected.dtype.kind in "iub":
            np.testing.assert_array_equal(actual, expected)
        else:
            np.testing.assert_allclose(
                actual.astype(float), expected.astype(float), tolerance["rtol"], tolerance["atol"]
            )


def check_case(net: Net, case: Path) -> None:
    checked = 0
    for data_set in sorted(case.glob("test_data_set_*")):
        if feed(net, case, data_set):
            assert net.run(1), "the run failed"
            check_outputs(net, case, data_set)
            checked += 1
    assert checked > 0, "no data set has the compiled shapes"
