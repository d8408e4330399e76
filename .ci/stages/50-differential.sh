# Random operators and graphs against ONNX Runtime and onnx.reference, and the schemas against those of ONNX.
need_cli
rm -rf "$WORK/cases"
suite "random cases" tests/differential/run.py "$CLI" --cases 4000 --work "$WORK/cases"
check "docs/operators.md and the schemas" scripts/operator_table.py --check
