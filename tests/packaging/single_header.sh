#!/usr/bin/env bash
# The vendored header: single_header.sh two-files|once|clang|windows|macros|refusals
source "$(dirname "$0")/common.sh"

new_project .
embed_digits .
vendor vendor

# compile COMPILER ARGUMENT...
compile() {
    "$CMAKE_CXX_COMPILER_LAUNCHER" "$1" -std=c++20 -Ivendor "${STRICT[@]}" "${@:2}"
}

# parse COMPILER TEXT ARGUMENT...
parse() {
    printf '%b\n' "$2" >parsed.cpp
    compile "$1" -fsyntax-only parsed.cpp "${@:3}"
}

# The names of the macros that a text defines.
macros_of() {
    g++ -std=c++20 -Ivendor -xc++ -dM -E - <<<"$1" | sed -E 's/^#define (\w+).*/\1/' | sort -u
}

case $1 in
two-files)
    # Every inline function is in both objects, so anything that should have been inline fails to link.
    # The second also shows that other libraries' macros do no harm, and are there again afterwards.
    words=$(sed -n 's/^#undef //p' "$CHECKOUT/include/onnxlite/platform/hide_macros.inl")
    {
        printf '#define %s 1\n' $words
        echo '#include <onnxlite.hpp>'
        printf 'static_assert(%s == 1);\n' $words
        echo "static_assert(ONNXLITE_VERSION == $(awk -F. '{ print $1 * 10000 + $2 * 100 + $3 }' <<<"$VERSION"));"
    } >second.cpp
    compile g++ -fconstexpr-ops-limit=4000000000 -c planned.cpp
    compile g++ -c second.cpp
    g++ planned.o second.o -o planned
    sees_a_seven ./planned
    ;;
once)
    # With every operator, so this is also where g++ looks for warnings.
    cp "$CHECKOUT/cmake/compiled/implementation.cpp" .
    compile g++ -c implementation.cpp
    compile g++ -DONNXLITE_COMPILED -c loaded.cpp
    g++ loaded.o implementation.o -pthread -o loaded
    sees_a_seven ./loaded

    compile g++ -DONNXLITE_COMPILED -DONNXLITE_VULKAN -c on_gpu.cpp
    g++ on_gpu.o implementation.o -pthread -o on_gpu
    sees_a_seven ./on_gpu

    runtime=$CHECKOUT/build-tools/onnxruntime  # From .ci/install.
    compile g++ -DONNXLITE_COMPILED -isystem "$runtime/include/onnxruntime/core/session" -c neighbours.cpp
    g++ neighbours.o implementation.o -L"$runtime/lib" -Wl,-rpath,"$runtime/lib" -lonnxruntime -lprotobuf -o neighbours
    sees_a_seven env ORT_DISABLE_TELEMETRY=1 ./neighbours
    ;;
clang)
    parse clang++-19 '#define ONNXLITE_IMPLEMENTATION\n#include "planned.cpp"' -fconstexpr-steps=2000000000
    ;;
windows)
    mingw=x86_64-w64-mingw32-g++-posix
    # MinGW's C++ library sets NOMINMAX, so these two are added as Microsoft's header has them.
    parse $mingw '#include <windows.h>
        #define min(a, b) ((a) < (b) ? (a) : (b))
        #define max(a, b) ((a) > (b) ? (a) : (b))
        #include <onnxlite.hpp>
        static_assert(min(1, 2) == 1 && max(1, 2) == 2);'
    mkdir vulkan
    ln -s /usr/include/vulkan /usr/include/vk_video vulkan
    parse $mingw '#include <onnxlite.hpp>
        #ifdef _WINDOWS_
        #error <windows.h> was included
        #endif
        #include <windows.h>' -DONNXLITE_COMPILED -DONNXLITE_VULKAN -Ivulkan
    ;;
macros)
    # The standard library's headers, the processor's intrinsics and the POSIX headers that the manual lists.
    allowed=$(grep -E '^#include <([a-z_]+|[ie]mmintrin\.h|(dirent|fcntl|sched|sys/file|sys/mman|sys/stat|unistd)\.h)>' \
        vendor/onnxlite.hpp)
    leaked=$(comm -23 <(macros_of '#include <onnxlite.hpp>') <(macros_of "$allowed"))
    is_empty "$(grep -v '^ONNXLITE_' <<<"$leaked")"
    ;;
refusals)
    preprocess=(-E -o /dev/null -xc++ vendor/onnxlite.hpp)
    for flag in -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -D_M_FP_FAST; do
        refuses "needs NaN, infinity and exact rounding" g++ -std=c++20 $flag "${preprocess[@]}"
    done
    for flag in -ffast-math -ffinite-math-only -ffp-model=fast; do
        refuses "needs NaN, infinity and exact rounding" clang++-19 -std=c++20 $flag "${preprocess[@]}"
    done
    g++ -std=c++20 -Ofast -fno-fast-math "${preprocess[@]}"
    refuses "needs C++20" g++ -std=c++17 "${preprocess[@]}"
    refuses "stores them little-endian" parse arm-none-eabi-g++ '#include <onnxlite.hpp>' -mbig-endian -Wfatal-errors
    ;;
*)
    exit 2
    ;;
esac
