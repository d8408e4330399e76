#!/usr/bin/env python3
"""Measures networks as firmware under QEMU: their instructions, flash, RAM and stack. It also checks their outputs."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "firmware"))

import boards  # noqa: E402
from networks import NETWORKS  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=NETWORKS, help=f"folders of cases, or any of {', '.join(NETWORKS)}")
    parser.add_argument("--boards", nargs="+", choices=boards.BOARDS, default=["m4"])
    parser.add_argument("--level", default="2", help="of optimisation")
    parser.add_argument("--work", type=Path, default=Path("build/firmware"))
    args = parser.parse_args()
    work = args.work.resolve()
    cases = [NETWORKS[name](work / name) if name in NETWORKS else Path(name).resolve() for name in args.cases]
    print("| Network | Board | Million instructions | Flash, kB | RAM, kB | Stack, kB |")
    print("|" + " --- |" * 6)
    for name in args.boards:
        results = boards.measure(boards.BOARDS[name], cases, work / name, f"-O{args.level}")
        for case, result in zip(cases, results, strict=True):
            sizes = " | ".join(f"{size / 1000:.1f}" for size in (result.flash, result.ram, result.stack))
            print(f"| `{case.name}` | {name} | {result.instructions / 1e6:.3f} | {sizes} |", flush=True)
            boards.check_output(case, result)


if __name__ == "__main__":
    main()
