# Input files against numpy and Pillow, and the examples on real models.
need_cli
suite "input files" python3 -B tests/examples/check_inputs.py "$CLI"

need_shared
suite "examples" python3 -B tests/examples/check_examples.py build "$SHARED"
