"""The compiled part of onnxlite. It is a package of its own so that the command starts without importing NumPy."""
