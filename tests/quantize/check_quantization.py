#!/usr/bin/env python3
"""Quantises every case under the given paths, dynamically and statically, and checks the results in ONNX Runtime.

Each must pass onnx.checker, be smaller, and give outputs near the float model's, there and in onnxlite.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "edit"))
import written


def relative_error(actual, expected):
    """Over all outputs together."""
    errors = sum(np.sum((actual[name].astype(float) - value) ** 2) for name, value in expected.items())
    return float(np.sqrt(errors / sum(np.sum(value.astype(float) ** 2) for value in expected.values())))


def run_optimized(path, feeds):
    """As users do: only then does ONNX Runtime turn QuantizeLinear and DequantizeLinear into integer kernels."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    return dict(zip((value.name for value in session.get_outputs()), session.run(None, feeds), strict=True))


def run_in_onnxlite(cli, path, folder, work):
    written.run_command(cli, "run", path, "--data-set", folder / "test_data_set_0", "--output-dir", work, "--format=pb")
    names = [value.name for value in written.load_structure(path).graph.output]
    return {name: onnx.numpy_helper.to_array(onnx.load_tensor(work / f"output_{k}.pb")) for k, name in enumerate(names)}


def check(cli, folder, options, most_error, work):
    source, path = folder / "model.onnx", work / "quantized.onnx"
    written.run_command(cli, "quantize", source, *options, "--inline-data", "-o", path)
    written.assert_valid(path, written.checker_level(source))
    feeds = written.read_feeds(folder)
    expected = written.run_in_onnxruntime(source, feeds)
    errors = [relative_error(run_optimized(path, feeds), expected)]
    errors.append(relative_error(run_in_onnxlite(cli, path, folder, work), expected))
    share = path.stat().st_size / onnx.load(source).ByteSize()
    print(f"{folder.name}, {'static' if options else 'dynamic'}: {share:.0%} of the size, error", *np.round(errors, 4))
    assert share < 1, "it is no smaller"
    assert max(errors) < most_error, f"the error is above {most_error}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the onnxlite program")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--most-error", type=float, default=0.1, help="relative to the norm of the outputs")
    arguments = parser.parse_args()
    passed = failed = 0
    for folder in written.find_cases(arguments.paths):
        for options in ([], ["--calibration", folder]):
            with tempfile.TemporaryDirectory() as work:
                try:
                    check(arguments.cli, folder, options, arguments.most_error, Path(work))
                    passed += 1
                except Exception as error:
                    print(f"FAIL {folder.name} {' '.join(str(error).split())[:400]}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
