"""The two entries of `onnxruntime.quantization`, on `onnxlite.quantize`."""

import abc
import enum
from collections.abc import Sequence
from typing import Any

from onnxlite._errors import Unsupported
from onnxlite._source import ModelLike, PathLike
from onnxlite._toolkit import Calibration, quantize

QuantType = enum.Enum("QuantType", "QInt8 QUInt8 QFLOAT8E4M3FN QInt16 QUInt16 QInt4 QUInt4", start=0)
QuantFormat = enum.Enum("QuantFormat", "QOperator QDQ", start=0)
CalibrationMethod = enum.Enum("CalibrationMethod", "MinMax Entropy Percentile Distribution", start=0)

# The other keywords, and the values of each that describe what onnxlite does anyway.
_FIXED_CHOICES: dict[str, tuple[Any, ...]] = {
    "activation_type": (QuantType.QUInt8,),
    "calibrate_method": (CalibrationMethod.MinMax,),
    "extra_options": (None, {}),
    "nodes_to_quantize": (None, []),
    "op_types_to_quantize": (None, []),
    "quant_format": (QuantFormat.QDQ,),
    "reduce_range": (False,),
}


class CalibrationDataReader(abc.ABC):
    @abc.abstractmethod
    def get_next(self) -> dict[str, Any] | None:
        """The inputs of one run, or None after the last."""


def quantize_dynamic(model_input: ModelLike, model_output: PathLike, **options: Any) -> None:
    _quantize(model_input, model_output, None, **options)


def quantize_static(
    model_input: ModelLike, model_output: PathLike, calibration_data_reader: CalibrationDataReader, **options: Any
) -> None:
    _quantize(model_input, model_output, iter(calibration_data_reader.get_next, None), **options)


def _quantize(
    model: ModelLike,
    output: PathLike,
    calibration: Calibration | None,
    *,
    per_channel: bool = False,
    weight_type: QuantType = QuantType.QInt8,
    nodes_to_exclude: Sequence[str] | None = None,
    use_external_data_format: bool = False,
    **others: Any,
) -> None:
    if weight_type not in (QuantType.QInt8, QuantType.QUInt8):
        raise Unsupported(f"onnxlite does not support weight_type={weight_type}; see onnxlite.quantize")
    for name, value in others.items():
        if value not in _FIXED_CHOICES.get(name, ()):
            raise Unsupported(f"onnxlite does not support {name}={value}; see onnxlite.quantize")
    quantize(
        model,
        output,
        calibration=calibration,
        per_channel=per_channel,
        signed_weights=weight_type == QuantType.QInt8,
        skip=nodes_to_exclude or (),
        external_data=use_external_data_format,
    )
