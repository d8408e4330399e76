# convert and quantize on real models, against onnx and ONNX Runtime. docs/converting.md names the longer checks.
need_shared
need_cli

check "the table of opsets is current" bash -c 'scripts/opset_history.py | diff - include/onnxlite/toolkit/convert/history.hpp'
suite "convert" tests/convert/check_conversions.py "$CLI" "$SHARED/models" --opset 9 --opset 13 --opset 27
suite "quantize" tests/quantize/check_quantization.py "$CLI" \
    "$SHARED"/models/{dtln_stage1,mnist_8,mnist_external_data,silero_vad,super_resolution_10,unitree_g1_policy}
