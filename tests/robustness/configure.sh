# Configures the builds that run under sanitizers. Source it from the project's root.

scripts/install-packages.sh clang-19 libclang-rt-19-dev llvm-19 cmake ninja-build catch2
scripts/install-python-packages.sh build-ci/venv .ci/requirements.txt
PYTHON=build-ci/venv/bin/python
if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER="${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}"
fi
JOBS=${JOBS:-$(nproc)}

# configure FOLDER FLAGS [CMAKE ARGUMENT...]
configure() {
    cmake -S . -B "$1" -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DONNXLITE_BUILD_TESTS=ON -DONNXLITE_UNITY_TESTS=ON \
        -DONNXLITE_BUILD_BENCHMARKS=OFF "-DONNXLITE_SANITIZER_FLAGS=-gline-tables-only;$2" "${@:3}"
}

# One library serves the tests and the fuzzers, so it also counts the edges that a run takes.
configure_address() {
    local checks="-fsanitize=address,undefined;-fno-sanitize=vptr;-fno-sanitize-recover=all"
    configure build-address "$checks;-fsanitize-coverage=inline-8bit-counters,pc-table"
}

# Only the operators that the test of threads needs.
configure_thread() {
    configure build-thread -fsanitize=thread "-DONNXLITE_FAMILIES=binary;control;conv;linear;norm;shape;unary"
}
