#!/usr/bin/env python3
"""Prints how much of the peak the inner loops for AArch64 reach in models of processors, as g++ and clang emit them.

It needs aarch64-linux-gnu-g++, clang++-19, and llvm-mca-19 and llvm-objdump-19 from Debian's llvm-19.
"""

import argparse
import functools
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arm import cortex_a55

ROOT = Path(__file__).resolve().parents[1]
COMPILERS = {"g++": ["aarch64-linux-gnu-g++"], "clang": ["clang++-19", "--target=aarch64-linux-gnu"]}
FEATURES = "--mattr=+dotprod,+i8mm,+fullfp16"
MULTIPLIES = ("fmla", "sdot", "smmla", "smlal", "smull")

# LLVM's name, and the instructions that the core takes in a cycle; LLVM's Neoverse models assume about twice as many.
# For a Cortex-A76, LLVM 19 uses its model of the A57. The Neoverse N1 is the nearer relative.
CORES = {
    "A55": ("cortex-a55", 2),
    "A76 (as A57)": ("cortex-a76", 3),
    "N1": ("neoverse-n1", 4),
    "N2": ("neoverse-n2", 5),
    "V1": ("neoverse-v1", 8),
    "V2": ("neoverse-v2", 8),
}
WITHOUT_I8MM = ("A55", "A76 (as A57)", "N1")

# A part of each function's name, and the multiplies of the loop in it.
KERNELS = {
    "Float, 6 x 16": ("multiply_tiles<6, 4, false", 96),
    "Float, 4 x 16": ("multiply_tiles<4, 4, false", 64),
    "Float, 6 x 8": ("multiply_tiles<6, 2, false", 48),
    "Float at offsets, 6 x 16": ("multiply_tiles<6, 4, true", 24),
    "Winograd, 6 x 16": ("multiply_row_of_points", 96),
    "Dot product, 6 x 16": ("DotLanes, 6>", 96),
    "Attention on a cache, 6 x 16": ("multiply_page_rows<false, 6", 96),
    "Float16, 8 x 16": ("multiply_float16_tile<8", 128),
    "I8MM, 6 x 16": ("MatrixLanes, 6>", 24),
}

Loop = list[str]


def output_of(*command: str | Path, text: str | None = None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def innermost_loops(listing: str) -> Iterator[tuple[str, Loop]]:
    """Each loop that has no branch but those that leave it and the one back to its start, and its function's name."""
    for function in re.split(r"^[0-9a-f]+ <", listing, flags=re.MULTILINE)[1:]:
        lines = re.findall(r"^ *([0-9a-f]+):\s+(.*?)(?: +//.*| <.*)?$", function, flags=re.MULTILINE)
        code = {int(address, 16): text for address, text in lines}
        branches = {at: re.match(r"(?:b|b\.\w+|[ct]bn?z)\s.*?0x([0-9a-f]+)$", text) for at, text in code.items()}
        targets = {at: int(branch[1], 16) for at, branch in branches.items() if branch}
        for end, start in targets.items():
            if start < end and not any(start <= at < end and start <= to <= end for at, to in targets.items()):
                yield function.partition("\n")[0], [text for at, text in code.items() if start <= at <= end]


def multiplies_of(loop: Loop) -> Loop:
    return [line for line in loop if line.startswith(MULTIPLIES)]


def splits_loads(loop: Loop) -> bool:
    return any(re.search(r"\.d\[1\], x", line) for line in loop)


def modelled_cycles(loop: Loop, core: str) -> float:
    name, width = CORES[core]
    turns = 100
    flags = ["-mtriple=aarch64", f"-mcpu={name}", FEATURES, f"-dispatch={width}", f"-iterations={turns}"]
    report = output_of("llvm-mca-19", *flags, "-all-views=false", "-summary-view", text="\n".join(loop))
    return int(report.split("Total Cycles:")[1].split()[0]) / turns


@functools.cache
def peak_cycles(multiply: str, core: str) -> float:
    """What one multiply takes where nothing else runs, and none waits for another."""
    return modelled_cycles([multiply.replace("v0", f"v{number}", 1) for number in range(8, 32)] * 4, core) / 96


def shares_of_peak(plain: Loop, split: Loop) -> list[str]:
    """The loop that splits its loads runs on a Cortex-A55."""
    count = len(multiplies_of(plain))
    multiply = re.sub(r"v\d+", "v0", multiplies_of(plain)[0])
    is_matrix = multiply.startswith("smmla")
    shares = ["" if is_matrix else f"{count / cortex_a55.cycles(split):.0%}"]
    for core in CORES:
        if is_matrix and core in WITHOUT_I8MM:
            shares.append("")
        else:
            loop = split if core == "A55" else plain
            shares.append(f"{count * peak_cycles(multiply, core) / modelled_cycles(loop, core):.0%}")
    return shares


def loops_of(compiler: str, flags: list[str]) -> list[tuple[str, Loop]]:
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder) / "kernels.o"
        source = ROOT / "bench/arm/kernels.cpp"
        output_of(*COMPILERS[compiler], "-std=c++20", "-O2", *flags, f"-I{ROOT}/include", "-c", source, "-o", unit)
        return list(innermost_loops(output_of("llvm-objdump-19", "-dC", "--no-show-raw-insn", FEATURES, unit)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compilers", nargs="+", choices=COMPILERS, default=list(COMPILERS))
    parser.add_argument("--flags", default="", help="more for the compilers, as in --flags=-mcpu=cortex-a76")
    parser.add_argument("--listing", type=Path, help="a file to write the loops to")
    args = parser.parse_args()
    listing = []
    print(f"| Loop | Compiler | Multiplies / instructions | A55 by its rules | {' | '.join(CORES)} |")
    print("|" + " --- |" * (4 + len(CORES)))
    emitted = {compiler: loops_of(compiler, args.flags.split()) for compiler in args.compilers}
    for kernel, (function, count) in KERNELS.items():
        for compiler, loops in emitted.items():
            found = [loop for name, loop in loops if function in name and len(multiplies_of(loop)) == count]
            if not found:
                raise SystemExit(f"{compiler} emitted no loop of {count} multiplies in {function}")
            plain = min(found, key=len)
            split = min(filter(splits_loads, found), key=len, default=plain)
            print(f"| {kernel} | {compiler} | {count} / {len(plain)} | {' | '.join(shares_of_peak(plain, split))} |")
            listing += [line for loop in (plain, split) for line in (f"// {kernel}, {compiler}", *loop)]
    if args.listing:
        args.listing.write_text("\n".join(listing) + "\n")


if __name__ == "__main__":
    main()
