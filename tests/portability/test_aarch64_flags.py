"""Whatever -march or -mcpu a user gives, the kernels compile, and the dot product is still chosen at run time."""

import pytest
from portability.programs import HERE, compile_object, run

pytestmark = pytest.mark.slow

GCC = ["aarch64-linux-gnu-g++"]
CLANG = ["clang++-19", "--target=aarch64-linux-gnu"]

# The compiler, its flags, and a processor without the dot product on which such a program has to run.
ROWS = [
    (GCC, "-O2", "cortex-a53"),
    (GCC, "-O2 -march=armv8-a+crypto", "cortex-a53"),
    (GCC, "-O0 -march=armv8-a+crc+crypto", "cortex-a53"),
    (GCC, "-O2 -march=armv8-a+dotprod", None),
    (GCC, "-O2 -march=armv8.2-a+fp16", "a64fx"),
    (GCC, "-O3 -march=armv8.2-a+sve", "a64fx"),
    (GCC, "-O2 -march=armv8.3-a", None),
    (GCC, "-O2 -march=armv8.6-a", None),
    (GCC, "-O2 -march=armv9-a", None),
    (GCC, "-O2 -mcpu=cortex-a72+crypto -flto -D_FORTIFY_SOURCE=2", "cortex-a72"),
    (GCC, "-Os -mcpu=cortex-a55", None),
    (GCC, "-O2 -mcpu=neoverse-v1", None),
    (CLANG, "-O2", "cortex-a53"),
    (CLANG, "-O0 -mcpu=cortex-a72+crypto", "cortex-a72"),
    (CLANG, "-O2 -march=armv8.2-a+fp16+sve", "a64fx"),
    (CLANG, "-O2 -mcpu=apple-m1", None),
]


@pytest.mark.parametrize(("compiler", "flags", "older"), ROWS, ids=[f"{row[0][0]} {row[1]}" for row in ROWS])
def test_the_dot_product_is_chosen_at_run_time(compiler, flags, older, tmp_path):
    unit = compile_object(compiler[0], HERE / "dot_product.cpp", tmp_path / "unit.o", *compiler[1:], *flags.split())
    program = tmp_path / "program"
    run(*GCC, "-static", unit, "-o", program)
    assert run("qemu-aarch64", "-cpu", "max", program) == "matrix\n"
    if older and older.startswith("cortex"):
        assert run("qemu-aarch64", "-cpu", "cortex-a76", program) == "dot product\n"
    if older:
        assert run("qemu-aarch64", "-cpu", older, program) == "widening\n"


def test_the_products_on_blocks_take_the_best_extension(tmp_path):
    """With clang, which has intrinsics for them. The kernel tests cover g++."""
    unit = compile_object(CLANG[0], HERE / "block_products.cpp", tmp_path / "unit.o", *CLANG[1:], "-O1")
    program = tmp_path / "program"
    run(*GCC, "-static", unit, "-o", program)
    for processor, method in {"max": "matrix", "cortex-a76": "dot product", "cortex-a53": "bytes"}.items():
        assert run("qemu-aarch64", "-cpu", processor, program) == f"neon {method}\n"
