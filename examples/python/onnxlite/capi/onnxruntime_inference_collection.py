# ruff: noqa: F401
from onnxlite._binding import IOBinding
from onnxlite._ort_value import OrtValue
from onnxlite._session import InferenceSession

Session = InferenceSession
