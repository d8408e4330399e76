#!/usr/bin/env python3
"""Writes the fuzzers' seeds, from the generators of the differential tests."""

import argparse
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

sys.path.insert(0, str(Path(__file__).parent.parent / "differential"))

from case import Case, every_generator  # noqa: E402

GENERATORS = every_generator()
LARGEST_SEED = 12_000
FEED_SUFFIX = "="  # As in feeds.hpp.


def differential_model(op, seed):
    """The values for the inputs travel in the model, as initializers that nothing reads."""
    domain, generator = GENERATORS[op]
    case = Case(op, domain, seed)
    try:
        model = case.model(generator(case))
    except onnx.shape_inference.InferenceError:
        return None
    for name, array in case.feeds.items():
        if isinstance(array, np.ndarray):
            model.graph.initializer.append(numpy_helper.from_array(array, name + FEED_SUFFIX))
    return model


def write_models(folder, count):
    for op in sorted(GENERATORS):
        wanted = count * 12 if op.endswith("_graph") else count
        models = (differential_model(op, f"{op} {attempt}") for attempt in range(wanted * 8))
        small = (model for model in models if model and model.ByteSize() <= LARGEST_SEED)
        for number, model in zip(range(wanted), small, strict=False):
            (folder / f"{op}-{number}").write_bytes(model.SerializeToString())


def write_tensors(folder):
    for code in "? i1 u1 <i2 >u2 <i4 >i8 <f2 >f4 <f8 <c8 >c16 S3 <U2 >U2".split():
        for order in "CF":
            array = np.asarray(np.arange(12).reshape(2, 3, 2).astype(code), order=order)
            np.save(folder / f"{array.dtype.name}{array.dtype.byteorder == '>'}{order}.npy", array)
    arrays = [np.arange(6).astype(code).reshape(2, 3) for code in ("f4", "i8", "?", "f2")]
    protos = [numpy_helper.from_array(array, "x") for array in arrays]
    protos += [helper.make_tensor("x", number, [3], [1, 0, 1]) for number in (1, 3, 7, 11, 13, 16, 17, 21, 22)]
    protos += [helper.make_tensor("x", onnx.TensorProto.STRING, [2], [b"a", b"bc"])]
    protos += [numpy_helper.from_list(arrays[:1] * 2), numpy_helper.from_optional(arrays[0])]
    protos += [numpy_helper.from_list([arrays[:1], arrays[:1]]), numpy_helper.from_dict({1: arrays[0], 2: arrays[0]})]
    for number, proto in enumerate(protos):
        (folder / f"{number}.pb").write_bytes(proto.SerializeToString())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=5, help="models for each operator")
    options = parser.parse_args()
    for kind in ("models", "tensors"):
        (options.folder / kind).mkdir(parents=True, exist_ok=True)
    write_tensors(options.folder / "tensors")
    write_models(options.folder / "models", options.count)


if __name__ == "__main__":
    main()
