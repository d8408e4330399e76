"""Checking, drawing, simplifying and quantising a model."""

import copy
import dataclasses
import html
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, overload

from _onnxlite import native
from onnxlite._errors import InvalidArgument
from onnxlite._ports import types_of
from onnxlite._session import InferenceSession
from onnxlite._source import ModelLike, PathLike, Source, path_or_bytes
from onnxlite._values import native_feed


class NodePlace(NamedTuple):
    """`position` counts the nodes of the graph or function at `path`, which is empty for the main graph."""

    name: str
    op_type: str
    domain: str
    position: int
    path: str


@dataclasses.dataclass(frozen=True)
class Finding:
    code: str  # Stable, such as "shape-mismatch".
    severity: str  # "error", "warning" or "info".
    message: str
    hint: str
    nodes: list[NodePlace]

    def __str__(self) -> str:
        return f"{self.severity}[{self.code}]: {native.escape_for_terminal(self.message)}\n  hint: {self.hint}"


@dataclasses.dataclass(frozen=True)
class CheckReport:
    findings: list[Finding]

    @property
    def can_load(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def __bool__(self) -> bool:
        return self.can_load

    def __str__(self) -> str:
        return "\n".join([*map(str, self.findings), "The model loads." if self else "The model cannot run."])


def check(model: ModelLike) -> CheckReport:
    """Everything that is wrong with a model, errors first. The report is true if the model loads."""
    given = path_or_bytes(model)
    return CheckReport(
        [
            Finding(code, severity, message, hint, [NodePlace(*node) for node in nodes])
            for code, severity, message, hint, nodes in native.check(os.fsencode(given), isinstance(given, str))
        ]
    )


@dataclasses.dataclass(frozen=True)
class Picture:
    """A page with pan, zoom and search, which needs no other file. A notebook shows it in the cell."""

    html: str = dataclasses.field(repr=False)
    height: int = 600

    def save(self, path: PathLike) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write(self.html)

    def _repr_html_(self) -> str:
        # The sandbox lets the page run its own script, and keeps it away from the notebook.
        style = f"width: 100%; height: {self.height:d}px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def draw(model: ModelLike | InferenceSession, *, height: int = 600) -> Picture:
    source = model._source if isinstance(model, InferenceSession) else Source(model)
    title = os.path.basename(source.given) if isinstance(source.given, str) else ""
    return Picture(native.draw(source.model, title), height)


def _deliver(document: native.Document, output: PathLike | None, external_data: bool) -> bytes | None:
    if output is None:
        return document.to_bytes()
    document.save(os.fsencode(output), external_data)
    return None


def _check_output(output: PathLike | None, external_data: bool) -> None:
    if output is None and external_data:
        raise InvalidArgument("external_data needs an output file")


Shapes = Mapping[str, Sequence[int]]


@overload
def optimize(model: ModelLike, *, shapes: Shapes | None = None) -> bytes: ...
@overload
def optimize(
    model: ModelLike, output: PathLike, *, shapes: Shapes | None = None, external_data: bool = False
) -> None: ...
def optimize(
    model: ModelLike, output: PathLike | None = None, *, shapes: Shapes | None = None, external_data: bool = False
) -> bytes | None:
    """Simplifies a model to standard ONNX, and writes it to `output` or returns its bytes. `shapes` fixes inputs."""
    _check_output(output, external_data)
    document = native.Document(Source(model).model)
    for name, shape in (shapes or {}).items():
        document.set_input_shape(name, shape)
    document.optimize()
    return _deliver(document, output, external_data)


Calibration = Iterable[Mapping[str, Any]]


@overload
def quantize(
    model: ModelLike,
    *,
    bits: int = 8,
    calibration: Calibration | None = None,
    per_channel: bool = True,
    signed_weights: bool = False,
    block_size: int = 32,
    float_inputs: bool = False,
    skip: Iterable[str] = (),
) -> bytes: ...
@overload
def quantize(
    model: ModelLike,
    output: PathLike,
    *,
    bits: int = 8,
    calibration: Calibration | None = None,
    per_channel: bool = True,
    signed_weights: bool = False,
    block_size: int = 32,
    float_inputs: bool = False,
    skip: Iterable[str] = (),
    external_data: bool = False,
) -> None: ...
def quantize(
    model: ModelLike,
    output: PathLike | None = None,
    *,
    bits: int = 8,
    calibration: Calibration | None = None,
    per_channel: bool = True,
    signed_weights: bool = False,
    block_size: int = 32,
    float_inputs: bool = False,
    skip: Iterable[str] = (),
    external_data: bool = False,
) -> bytes | None:
    """Quantises a model, and writes it to `output` or returns its bytes.

    With `calibration`, the inputs of some typical runs, the ranges of values are fixed in advance. `block_size` and
    `float_inputs` are for 4 `bits`. `skip` names the operators or nodes that stay float.
    """
    _check_output(output, external_data)
    opened = Source(model).model
    types = types_of(opened)
    # A reader may fill the same array for every run.
    feeds = [native_feed(copy.deepcopy(dict(inputs)), types) for inputs in (() if calibration is None else calibration)]
    if calibration is not None and not feeds:
        raise InvalidArgument("the calibration data is empty")
    document = native.Document(opened)
    choices = native.QuantizeOptions()
    choices.bits, choices.block_size, choices.float_inputs = bits, block_size, float_inputs
    choices.per_channel, choices.signed_weights = per_channel, signed_weights
    document.quantize(choices, feeds, [skip] if isinstance(skip, str) else list(skip))
    return _deliver(document, output, external_data)
