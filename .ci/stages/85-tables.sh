# The tables that scripts write, against the operators' schemas and those of ONNX.
check "docs/operators.md and the schemas" scripts/operator_table.py --check
check "the table of opsets" diff <(scripts/opset_history.py) include/onnxlite/toolkit/convert/history.hpp
