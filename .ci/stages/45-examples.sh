# Input files against numpy and Pillow; the examples on real models; and the real-time promises on real models.
need_cli
suite "input files" python3 -B tests/examples/check_inputs.py "$CLI"

need_shared
suite "examples" python3 -B tests/examples/check_examples.py build "$SHARED"

mkdir -p "$WORK/graphs"
cp -f "$SHARED"/bench/graphs/minilm.* "$WORK/graphs"
check "make minilm" python3 "$SHARED/bench/make_cases.py" "$WORK" --graphs "$WORK/graphs" || exit
check "build real_time" compile g++ -DONNXLITE_COMPILED tests/examples/real_time.cpp build/libonnxlite-compiled.a \
    -pthread -Wl,--wrap=pthread_mutex_lock -o "$WORK/real_time" || exit
suite "real time" python3 -B tests/examples/check_real_time.py "$WORK/real_time" "$SHARED" "$WORK/minilm"
