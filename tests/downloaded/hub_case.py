"""Case: a real model with ONNX Runtime's outputs, in the backend tests' layout."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from exports import WORK


class Case:
    def __init__(self, name):
        self.folder = WORK / "cases" / name
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.random = np.random.default_rng(0)
        self.count = 0

    def open(self, model, atol):
        """Without `atol` the model only has to run and give no NaN, and the case has no data.json."""
        (self.folder / "model.onnx").symlink_to(Path(model).resolve())
        if atol is not None:
            (self.folder / "data.json").write_text(json.dumps({"rtol": 1e-3, "atol": atol}))
        self.session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])

    def tokens(self, batch, length, vocabulary):
        return self.random.integers(1, vocabulary, (batch, length))

    def noise(self, *shape):
        return self.random.standard_normal(shape, dtype=np.float32)

    def empty_cache(self, batch):
        caches = [value for value in self.session.get_inputs() if value.name.startswith("past_key_values")]
        return {value.name: np.zeros((batch, value.shape[1], 0, value.shape[3]), np.float32) for value in caches}

    def add(self, **inputs):
        """Adds a data set, and returns the cache that follows from it."""
        outputs = self.session.run(None, inputs)
        folder = self.folder / f"test_data_set_{self.count}"
        folder.mkdir()
        self.count += 1
        for index, (name, value) in enumerate(inputs.items()):
            onnx.save_tensor(onnx.numpy_helper.from_array(value, name), folder / f"input_{index}.pb")
        for index, value in enumerate(outputs):
            onnx.save_tensor(onnx.numpy_helper.from_array(value), folder / f"output_{index}.pb")
        names = [value.name.replace("present", "past_key_values") for value in self.session.get_outputs()]
        return {name: value for name, value in zip(names, outputs, strict=True) if name.startswith("past_key_values")}
