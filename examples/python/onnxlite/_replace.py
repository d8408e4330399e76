"""Makes other packages use onnxlite where they import onnxruntime."""

import copy
import importlib
import sys
import types

from onnxlite._errors import InvalidArgument

# The release whose interface onnxlite follows. Packages compare it with the oldest that they can use.
_ONNXRUNTIME_VERSION = "1.32.0"


def replace_onnxruntime() -> None:
    """From now on, `import onnxruntime` gives onnxlite in this process. Call it before importing what uses that."""
    package = importlib.import_module("onnxlite")
    present = sys.modules.get("onnxruntime")
    if present is not None and present.__path__ != package.__path__:
        raise InvalidArgument("onnxruntime has been imported already; call replace_onnxruntime() before that")
    # Its submodules are found in onnxlite's folder, and all of them import their classes from onnxlite by name.
    stand_in = types.ModuleType("onnxruntime")
    spec = copy.copy(package.__spec__)
    assert spec is not None
    spec.name = "onnxruntime"
    vars(stand_in).update(vars(package), __name__=spec.name, __spec__=spec, __version__=_ONNXRUNTIME_VERSION)
    sys.modules.setdefault("onnxruntime", stand_in)
