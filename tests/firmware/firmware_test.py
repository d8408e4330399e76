"""Firmware under QEMU gives the right results, in as few instructions and bytes as it did."""

import sys

import boards
import pytest
from networks import NETWORKS
from support.programs import need, run

pytestmark = pytest.mark.slow

# Each level of optimisation gives the assembly other registers.
KERNELS = [
    ("m0", "-Os", "plain"),
    ("m4", "-O0", "DSP"),
    ("m7", "-O2", "DSP"),
    ("m33", "-Os", "DSP"),
    ("m55", "-O2", "Helium"),
    ("riscv", "-O2", "plain"),
]

# Instructions, bytes of flash and bytes of RAM, with arm-none-eabi-g++ 12 at -O2.
LIMITS = {
    "m4": {"inverted_residuals": (1, 1, 1), "signal_classifier": (1, 1, 1), "signal_classifier_float": (1, 1, 1)},
    "m55": {"inverted_residuals": (1, 1, 1)},
    "m0": {"signal_classifier": (1, 1, 1)},
}
TINY_LIMITS = {"autoencoder_int8": (1, 1, 1), "ds_cnn_int8": (1, 1, 1), "resnet8_int8": (1, 1, 1)}


def board_named(name):
    for program in boards.BOARDS[name].programs:
        need(program)
    return boards.BOARDS[name]


def check_networks(board, cases, limits, work):
    for case, result in zip(cases, boards.measure(board_named(board), cases, work), strict=True):
        boards.check_output(case, result)
        used = (result.instructions, result.flash, result.ram)
        # The lower bound has a gain recorded, so that it cannot be spent unnoticed.
        assert all(0.95 * limit <= x <= limit for x, limit in zip(used, limits[case.name], strict=True)), (case, used)
        assert result.stack < 1024
        symbols = run("arm-none-eabi-nm", "--demangle", result.image)
        assert [word for word in ("_onnx_bytes", "layouts", "malloc") if word in symbols] == []


@pytest.mark.parametrize(("name", "level", "kernels"), KERNELS)
def test_byte_kernels(tmp_path, name, level, kernels):
    board = board_named(name)
    image = boards.link(board, tmp_path / "kernels.elf", level, boards.HERE / "byte_kernels.cpp", board.support())
    assert f"{kernels} is right" in board.run(image)


@pytest.mark.parametrize("board", LIMITS)
def test_networks(tmp_path, board):
    check_networks(board, [NETWORKS[name](tmp_path / name) for name in LIMITS[board]], LIMITS[board], tmp_path)


def test_networks_of_mlperf_tiny(shared, tmp_path):
    run(sys.executable, shared / "bench/make_tiny.py", tmp_path)
    check_networks("m4", [tmp_path / name for name in TINY_LIMITS], TINY_LIMITS, tmp_path)
