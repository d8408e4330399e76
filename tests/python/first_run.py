"""What a newly installed wheel must do, with nothing but NumPy beside it. The argument is the digits model."""

import importlib.metadata
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

import onnxlite as ort

session = ort.InferenceSession(sys.argv[1])
(port,) = session.get_inputs()
seven = np.zeros((28, 28), np.float32)
seven[6:9, 7:21] = 1
for row in range(9, 24):
    seven[row, 23 - row // 2 : 26 - row // 2] = 1
(scores,) = session.run(None, {port.name: seven.reshape(1, 1, 28, 28)})
assert scores.argmax() == 7, scores

command = Path(sysconfig.get_path("scripts")) / "onnxlite"
assert subprocess.check_output([command, "--version"], text=True) == f"onnxlite {ort.__version__}\n"
assert "The model loads" in subprocess.check_output([command, "check", sys.argv[1]], text=True)
assert importlib.metadata.version("onnxlite") == ort.__version__
assert (Path(ort.__file__).parent / "py.typed").exists()
print(f"onnxlite {ort.__version__} sees a 7")
