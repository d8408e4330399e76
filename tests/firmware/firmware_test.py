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
    "m4": {
        "inverted_residuals": (2_267_000, 17_700, 24_400),
        "signal_classifier": (688_000, 28_900, 6_250),
        "signal_classifier_float": (1_121_000, 78_900, 7_950),
    },
    "m55": {"inverted_residuals": (1_455_000, 17_700, 24_400)},
    "m0": {"signal_classifier": (3_411_000, 33_100, 6_250)},
}
TINY_LIMITS = {
    "autoencoder_int8": (430_000, 289_400, 5_950),
    "ds_cnn_int8": (5_133_000, 41_600, 10_800),
    "resnet8_int8": (18_135_000, 91_800, 46_950),
}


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
        assert "layouts" not in symbols and "malloc" not in symbols
        # The float weights are too many to copy, so they are read from the file.
        assert ("_onnx_bytes" in symbols) == case.name.endswith("_float")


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
