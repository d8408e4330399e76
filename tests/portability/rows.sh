# The rows of tests/portability/run. Together they cover each compiler, standard library, standard and optimisation.
ROWS=(gcc-12 gcc-newest clang clang-libcxx aarch64 arm32 windows wasm)

row_gcc_12() {
    debian g++-12 || return
    build -O0 -DCMAKE_CXX_COMPILER=g++-12 -DCMAKE_CXX_STANDARD=23 || return
    run_models any
}

row_gcc_newest() {
    conda_forge gxx_linux-64 || return
    build "-O3 -march=native" -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++ -DCMAKE_CXX_STANDARD=23 \
        -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc" || return
    run_models any
    run_planned
}

row_clang() {
    debian clang-19 || return
    build -O0 -DCMAKE_CXX_COMPILER=clang++-19 || return
    run_models any
}

row_clang_libcxx() {
    debian clang-19 libc++-19-dev libc++abi-19-dev || return
    build "-O3 -march=native -stdlib=libc++" -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_STANDARD=23 || return
    run_models any
    run_planned
}

# These take minutes where floating point is emulated.
WITHOUT_LARGE_MODELS=(--skip 'ppocr_v4_*' --skip super_resolution_10 --skip basic_pitch --skip magika)

# build_for SYSTEM PROCESSOR COMPILER FLAGS
build_for() {
    build "$4" -DCMAKE_SYSTEM_NAME="$1" -DCMAKE_SYSTEM_PROCESSOR="$2" -DCMAKE_CXX_COMPILER="$3" \
        -DCMAKE_EXE_LINKER_FLAGS=-static
}

row_aarch64() {
    EMULATOR=(qemu-aarch64)
    debian g++-aarch64-linux-gnu qemu-user || return
    build_for Linux aarch64 aarch64-linux-gnu-g++ "-O1 -Wno-psabi" || return
    run_models neon "${WITHOUT_LARGE_MODELS[@]}"
}

row_arm32() {
    EMULATOR=(qemu-arm)
    debian g++-arm-linux-gnueabihf qemu-user || return
    build_for Linux arm arm-linux-gnueabihf-g++ "-O1 -Wno-psabi" || return
    run_models scalar "${WITHOUT_LARGE_MODELS[@]}"
}

# Reads and writes files under names that no single code page holds.
takes_any_name() {
    local folder="$WORK/модель 模型 é"
    rm -rf "$folder"
    mkdir "$folder"
    cp examples/digits/digits.onnx "$folder/数字.onnx"
    start onnxlite embed "$folder/数字.onnx" --name digits -o "$folder/цифры.hpp" && [ -s "$folder/цифры.hpp" ] || return
    [ -d "$SHARED" ] || return 0
    cp -r "$SHARED/models/mnist_external_data" "$folder/внешние"
    prints "1 passed, 0 failed" start onnxlite test "$folder" &&
        start onnxlite run "$folder/внешние/model.onnx" --data-set "$folder/внешние/test_data_set_0" \
            --output-dir "$folder/выход" --format pb && [ -s "$folder/выход/output_0.pb" ]
}

row_windows() {
    EMULATOR=(wine)
    SUFFIX=.exe
    export WINEPREFIX=$WORK/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    debian g++-mingw-w64-x86-64-posix wine wine64 || return
    build_for Windows AMD64 x86_64-w64-mingw32-g++-posix -O1 || return
    check "set Wine up" wine wineboot --init
    run_models any
    check "names outside ASCII" takes_any_name
    run_tests platform model
}

# With Emscripten's defaults, such as its stack of 64 KB, but for real files and memory that grows.
row_wasm() {
    EMULATOR=(node)
    SUFFIX=.js
    conda_forge emscripten || return
    build "-O1 -msimd128" -DCMAKE_EXE_LINKER_FLAGS="-O0 -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_OVERFLOW_CHECK=2" \
        --toolchain "$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake" || return
    run_models simd128
    run_planned
    run_tests kernels
}
