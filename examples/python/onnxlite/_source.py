"""Where a model comes from."""

import os
from typing import Any, Protocol

from _onnxlite import native
from onnxlite._errors import Error, ErrorCode


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


PathLike = str | os.PathLike[str]
ModelLike = PathLike | bytes | bytearray | memoryview | ModelProto


def path_or_bytes(model: ModelLike) -> str | bytes:
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model)
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)  # It copies only what could change.
    if hasattr(model, "SerializeToString"):
        return model.SerializeToString()
    raise TypeError(f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}")


class Source:
    """An open model. It pickles with its weights, so the other process needs no file."""

    def __init__(self, model: ModelLike) -> None:
        self.given = path_or_bytes(model)
        if isinstance(self.given, bytes):
            self.model = native.Model.parse(self.given)
        else:
            self.model = native.Model.open(os.fsencode(self.given))
            self._absolute_path = os.path.abspath(self.given)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.given, bytes):
            return Source, (self.given,)
        try:
            return Source, (native.Document(self.model).to_bytes(),)
        except Error as error:
            if error.code != ErrorCode.LIMIT_EXCEEDED:
                raise
            return Source, (self._absolute_path,)  # Protobuf ends at 2 GB.
