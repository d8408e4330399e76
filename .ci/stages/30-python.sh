# The Python package: its wheel by both routes, and then its tests and types, on the installed wheel.
need_cli
check "wheel from an sdist" tests/python/wheel.sh sdist "$WORK/wheel" || exit
check "wheel from a git URL" tests/python/wheel.sh git
rm -rf "$WORK/site"
check "install" pip install --quiet --no-deps --target "$WORK/site" "$WORK"/wheel/*.whl || exit
export PYTHONPATH=$WORK/site
python_tests "tests/python" tests/python
# The stage `lint` sees no installed package, so this one adds the types of NumPy and onnx.
check "mypy --strict" env -u PYTHONPATH mypy --config-file= --strict --cache-dir="$WORK/mypy" examples/python
