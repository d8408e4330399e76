#!/usr/bin/env python3
"""Checks that real models, compiled as StaticExecutors, give their expected outputs and link no allocator."""

import argparse
import sys
from pathlib import Path

import static_library as library


def check(args, name, options, is_large):
    case = args.models / name
    options = ", ".join(filter(None, [options, "WeightsInPlace" if args.in_place else ""]))
    source = library.write_source(args.cli, [(case / "model.onnx", options)], args.work / name)
    limits = library.raised_limits(args.compiler) if is_large else []
    build = library.build_library(args.compiler, source, [f"-O{args.level}", *limits])
    assert not build.allocator_symbols(), f"it links {build.allocator_symbols()}"
    library.check_case(build.nets(1)[0], case)
    return f"compiled in {build.seconds:.1f} s and {build.peak_megabytes:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder that holds the cases")
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--cli", type=Path, default=Path("build/onnxlite"))
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--level", default="2", help="of optimisation")
    parser.add_argument("--in-place", action="store_true", help="read the weights in place")
    parser.add_argument("--work", type=Path, default=Path("build/compile_time"))
    args = parser.parse_intermixed_args()
    chosen = [model for model in library.REAL_MODELS if not args.names or model[0] in args.names]
    failed = 0
    for model in chosen:
        try:
            print(f"{model[0]}: {check(args, *model)}", flush=True)
        except (AssertionError, RuntimeError) as error:
            print(f"FAIL {model[0]}: {error}", flush=True)
            failed += 1
    print(f"{len(chosen) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
