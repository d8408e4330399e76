# What `print` writes goes to ONNX's parser, and what `draw` writes to Graphviz and Chromium.
need_cli
suite "drawings" tests/inspect/check_drawings.py "$CLI"
need_shared
suite "printed models" tests/inspect/check_print.py "$CLI" "$SHARED/models" "$SHARED/conformance"
