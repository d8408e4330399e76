"""The private modules of onnxruntime from which programs import its exceptions and classes."""

from onnxlite.capi import _pybind_state, onnxruntime_inference_collection, onnxruntime_pybind11_state

__all__ = ["_pybind_state", "onnxruntime_inference_collection", "onnxruntime_pybind11_state"]
