#!/usr/bin/env bash
# Meson: meson.sh subproject|install
source "$(dirname "$0")/common.sh"

export CXX="$CMAKE_CXX_COMPILER_LAUNCHER g++"
new_project user meson/meson.build
embed_digits user

case $1 in
subproject)
    copy_library user/subprojects/onnxlite
    # Few operators keep this quick.
    operators='OpSet<ops::Conv,ops::Relu,ops::MaxPool,ops::Reshape,ops::Gemm,ops::Softmax>'
    meson setup user/build user \
        -Dcpp_args="['-DONNXLITE_OPERATORS=$operators', '-DONNXLITE_HAS_AVX2=0', '-DONNXLITE_HAS_AVX512=0']"
    is_empty "$(meson introspect user/build --targets | grep -oE '"name": "(test-[^"]*|onnxlite)"')"
    ninja -C user/build -j1 loaded
    sees_a_seven user/build/loaded
    ;;
install)
    copy_library onnxlite
    meson setup onnxlite/build onnxlite --prefix "$PWD/prefix" -Dcli=disabled -Dtests=enabled
    meson install -C onnxlite/build --quiet --no-rebuild
    ninja -C onnxlite/build -j1 tests/test-wire
    meson test -C onnxlite/build --no-rebuild test-wire
    rm -r onnxlite

    export PKG_CONFIG_PATH=$PWD/prefix/share/pkgconfig
    [ "$(pkg-config --modversion onnxlite)" = "$VERSION" ]
    meson setup user/build user
    ninja -C user/build -j1 reader
    [ "$(user/build/reader user/digits.onnx)" = digits ]
    ;;
*)
    exit 2
    ;;
esac
