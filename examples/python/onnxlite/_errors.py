"""The exceptions. Their classes are named as onnxruntime's are, and each carries the library's message and code."""

import enum

from _onnxlite import native


class ErrorCode(enum.IntEnum):
    """The cause of an error, as `ErrorCode` has it in C++."""

    IO = 1
    NOT_A_MODEL = 2
    TRUNCATED = 3
    MALFORMED = 4
    INVALID_MODEL = 5
    UNSUPPORTED_OPERATOR = 6
    UNSUPPORTED = 7
    EXTERNAL_DATA = 8
    SHAPE_MISMATCH = 9
    INVALID_INPUT = 10
    INVALID_ARGUMENT = 11
    RUN_FAILED = 12
    LIMIT_EXCEEDED = 13
    OUT_OF_MEMORY = 14
    CANCELLED = 15
    DEVICE = 16


class Error(RuntimeError):
    """The base of all that onnxlite raises. Its arguments are the message and, unless it is the usual one, the code."""

    _usual_code = ErrorCode.RUN_FAILED

    @property
    def code(self) -> ErrorCode:
        return ErrorCode(self.args[1]) if len(self.args) > 1 else self._usual_code

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class Fail(Error):
    """A run failed or was terminated, a limit was passed, external data cannot be read, or a GPU is missing or lost."""


class InvalidArgument(Error, ValueError):
    """An input or an argument is wrong."""

    _usual_code = ErrorCode.INVALID_ARGUMENT


class NoSuchFile(Error):
    """A file cannot be opened, read or written."""

    _usual_code = ErrorCode.IO


class InvalidProtobuf(Error):
    """The bytes are not a whole model."""

    _usual_code = ErrorCode.NOT_A_MODEL


class InvalidGraph(Error):
    """The model breaks a rule of ONNX."""

    _usual_code = ErrorCode.INVALID_MODEL


class Unsupported(Error, NotImplementedError):
    """onnxlite lacks an operator, a type, a device or the effect of an option."""

    _usual_code = ErrorCode.UNSUPPORTED


class OutOfMemory(Fail):
    """An allocation failed."""

    _usual_code = ErrorCode.OUT_OF_MEMORY


def quoted(text: object) -> str:
    """A model's text as part of a message."""
    return repr(str(text))


native.error_classes.update(dict.fromkeys(ErrorCode, Fail))
native.error_classes.update(
    {
        ErrorCode.IO: NoSuchFile,
        ErrorCode.NOT_A_MODEL: InvalidProtobuf,
        ErrorCode.TRUNCATED: InvalidProtobuf,
        ErrorCode.MALFORMED: InvalidProtobuf,
        ErrorCode.INVALID_MODEL: InvalidGraph,
        ErrorCode.UNSUPPORTED_OPERATOR: Unsupported,
        ErrorCode.UNSUPPORTED: Unsupported,
        ErrorCode.INVALID_INPUT: InvalidArgument,
        ErrorCode.INVALID_ARGUMENT: InvalidArgument,
        ErrorCode.OUT_OF_MEMORY: OutOfMemory,
    }
)
