"""Builds firmware for the boards that QEMU emulates, runs it, and measures networks in it."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
EXAMPLE = TOP / "examples" / "cortex_m"
FLAGS = [
    *"-std=c++20 -Wall -Wextra -Wpedantic -Werror -Wno-psabi -fno-exceptions -fno-rtti".split(),
    *"-fno-threadsafe-statics -ffunction-sections -fdata-sections".split(),
    *(f"-I{folder}" for folder in (TOP / "include", EXAMPLE, HERE)),
]


def output_of(*words: str | Path) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=900, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{words[0]} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


@dataclass(frozen=True)
class CortexM:
    machine: str
    processor: str
    megahertz: int  # Of its system timer. With `-icount shift=0`, an instruction takes a nanosecond.
    memory: str = ""
    emulator_options: str = ""

    programs = ("arm-none-eabi-g++", "qemu-system-arm")

    def compiler(self) -> list[str]:
        limits = ["-fconstexpr-ops-limit=68719476736", "-fconstexpr-loop-limit=2147483647"]
        return ["arm-none-eabi-g++", "-mthumb", *self.processor.split(), "--specs=nano.specs", *limits, *FLAGS]

    def support(self) -> Path:
        return EXAMPLE / "board.cpp"

    def linking(self) -> list[str]:
        symbols = [f"-Wl,--defsym={symbol}" for symbol in self.memory.split()]
        return ["--specs=nosys.specs", "-nostartfiles", *symbols, f"-Wl,-T,{EXAMPLE / 'board.ld'}"]

    def run(self, image: Path) -> str:
        options = f"-M {self.machine} {self.emulator_options} -icount shift=0 -display none -serial none -monitor none"
        semihosting = ["-semihosting-config", "enable=on,target=native"]
        return output_of("qemu-system-arm", *options.split(), *semihosting, "-kernel", image)


class RiscV:
    """Debian has no C++ library for RISC-V without an operating system, so this is a Linux program. It has no timer."""

    megahertz = 1
    programs = ("clang++-19", "ld.lld-19", "qemu-riscv64")

    def compiler(self) -> list[str]:
        return ["clang++-19", "--target=riscv64-linux-gnu", "-fconstexpr-steps=2147483647", *FLAGS]

    def support(self) -> Path:
        return HERE / "hosted_board.cpp"

    def linking(self) -> list[str]:
        return ["-static", "-fuse-ld=lld"]

    def run(self, image: Path) -> str:
        return output_of("qemu-riscv64", image)


Board = CortexM | RiscV

HALF_MEGABYTE = "ram_bytes=524288"
LARGER_MICROBIT = "-global nrf51-soc.sram-size=524288 -global nrf51-soc.flash-size=1048576"
BOARDS: dict[str, Board] = {
    "m0": CortexM("microbit", "-mcpu=cortex-m0", 16, HALF_MEGABYTE, LARGER_MICROBIT),
    "m4": CortexM("mps2-an386", "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard", 25),
    "m7": CortexM("mps2-an500", "-mcpu=cortex-m7 -mfpu=fpv5-d16 -mfloat-abi=hard", 25),
    "m33": CortexM(
        "mps2-an505",
        "-mcpu=cortex-m33 -mfpu=fpv5-sp-d16 -mfloat-abi=hard",
        20,
        f"flash_origin=0x10000000 ram_origin=0x38000000 {HALF_MEGABYTE}",
    ),
    "m55": CortexM("mps3-an547", "-mcpu=cortex-m55 -mfloat-abi=hard", 32, HALF_MEGABYTE),
    "riscv": RiscV(),
}


def compile_object(board: Board, source: Path, work: Path, level: str) -> Path:
    result = work / f"{source.stem}.o"
    output_of(*board.compiler(), level, "-c", source, "-o", result)
    return result


def link(board: Board, image: Path, *parts: str | Path) -> Path:
    output_of(*board.compiler(), *parts, *board.linking(), "-Wl,--gc-sections", "-o", image)
    return image


@dataclass
class Measurement:
    instructions: int
    flash: int
    ram: int  # Without the stack.
    stack: int
    output: NDArray[np.float32]
    image: Path


def read_tensor(case: Path, name: str) -> NDArray[np.float32]:
    return numpy_helper.to_array(onnx.load_tensor(case / "test_data_set_0" / f"{name}_0.pb"))


def compile_networks(board: Board, cases: list[Path], work: Path, level: str) -> Path:
    """They share a file, since reading the library is most of the compiler's work. The linker then keeps only one."""
    lines = ['#include "measured_run.hpp"']
    for index, case in enumerate(cases):
        settings = [f"-DMODEL={case / 'model.onnx'}", f"-DNAME=model_{index}", f"-DHEADER={work}/model_{index}.hpp"]
        output_of("cmake", *settings, "-P", TOP / "cmake" / "WriteModelHeader.cmake")
        lines += [f'#include "model_{index}.hpp"', f"int run_{index}() {{ return measured_run<model_{index}>(); }}"]
    source = work / "networks.cpp"
    source.write_text("\n".join(lines) + "\n")
    return compile_object(board, source, work, level)


def measure(board: Board, cases: list[Path], work: Path, level: str = "-O2") -> list[Measurement]:
    """Each case has one float input and one float output."""
    work.mkdir(parents=True, exist_ok=True)
    objects = [compile_networks(board, cases, work, level), compile_object(board, board.support(), work, level)]
    results = []
    for index, case in enumerate(cases):
        data = work / f"input_{index}.bin"
        data.write_bytes(read_tensor(case, "input").tobytes())
        main = work / f"main_{index}.cpp"
        main.write_text(
            f'__asm__(R"(.pushsection .rodata; .global input_bytes; input_bytes: .incbin "{data}"; .popsection)");\n'
            f"int run_{index}();\nint firmware_main() {{ return run_{index}(); }}\n"
        )
        image = link(board, work / f"{case.name}.elf", level, main, *objects)
        report = dict(re.findall(r"^(\w+).*?: (.*)$", board.run(image), re.MULTILINE))
        text, initialized, zeroed = map(int, output_of("size", image).splitlines()[1].split()[:3])
        results.append(
            Measurement(
                instructions=int(report["ticks"]) * 1000 // board.megahertz,
                flash=text + initialized - data.stat().st_size,
                ram=initialized + zeroed,
                stack=int(report.get("stack", 0)),
                output=np.array(report["output"].split(), np.uint32).view(np.float32),
                image=image,
            )
        )
    return results


def check_output(case: Path, result: Measurement) -> None:
    settings = case / "data.json"
    tolerance = {"rtol": 1e-3, "atol": 1e-7} | (json.loads(settings.read_text()) if settings.exists() else {})
    np.testing.assert_allclose(result.output, read_tensor(case, "output").ravel(), tolerance["rtol"], tolerance["atol"])
