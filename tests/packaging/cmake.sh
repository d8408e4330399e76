#!/usr/bin/env bash
# CMake and pkg-config: cmake.sh add_subdirectory|FetchContent|install|archive
source "$(dirname "$0")/common.sh"

# Few operators and one translation unit keep this quick.
quick=(-DCMAKE_CXX_FLAGS="-O0 -DONNXLITE_HAS_AVX2=0 -DONNXLITE_HAS_AVX512=0" -DCMAKE_UNITY_BUILD=ON
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "-DONNXLITE_FAMILIES=conv;linear;norm;pool;shape;unary")

# build_user ROUTE FROM
build_user() {
    new_project user cmake/CMakeLists.txt
    cmake -S user -B user/build -DROUTE="$1" -DFROM="$2" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${quick[@]}"
    cmake --build user/build
    sees_a_seven user/build/loaded

    # As a dependency it brings no programs, installs nothing, and adds only the standard and its folder to the flags.
    is_empty "$(ninja -C user/build -t targets all | grep -E 'test-|bench-|onnxlite-cli|digits-three-ways')"
    cmake --install user/build --prefix "$PWD/user/installed"
    is_empty "$(find user/installed -iname '*onnxlite*')"
    flags=$(grep '"command".*plain\.dir' user/build/compile_commands.json | tr ' ' '\n' | grep '^-')
    is_empty "$(grep -vE '^-(I.*|isystem|std=gnu\+\+20|pthread|O0|DONNXLITE_HAS_AVX.*|o|c)$' <<<"$flags")"
    grep -qx 'CMAKE_BUILD_TYPE:STRING=' user/build/CMakeCache.txt
}

build_planned() {
    cmake --build user/build --target planned
    sees_a_seven user/build/planned
}

copy_library onnxlite
case $1 in
add_subdirectory)
    mkdir user
    mv onnxlite user/
    build_user add_subdirectory ""
    ;;
FetchContent)
    git -C onnxlite init --quiet --initial-branch main
    git -C onnxlite add .
    git -C onnxlite -c user.name=test -c user.email=test@localhost commit --quiet --message "A copy"
    build_user FetchContent "file://$PWD/onnxlite"
    ;;
install)
    # The program that the checkout has built stands in for the minutes that it takes to build one.
    cmake -S onnxlite -B onnxlite/build -DBUILD_TESTING=OFF
    [ ! -x "$CHECKOUT/build/onnxlite" ] || cp "$CHECKOUT/build/onnxlite" onnxlite/build/
    cmake --install onnxlite/build --prefix "$PWD/first" >/dev/null
    mv first prefix
    rm -r onnxlite
    [ ! -x "$CHECKOUT/build/onnxlite" ] || [ "$(prefix/bin/onnxlite --version)" = "onnxlite $VERSION" ]
    build_user find_package "$PWD/prefix"
    build_planned

    export PKG_CONFIG_PATH=$PWD/prefix/share/pkgconfig
    [ "$(pkg-config --modversion onnxlite)" = "$VERSION" ]
    embed_digits user
    g++ -std=c++20 -DONNXLITE_COMPILED user/loaded.cpp user/build/libonnxlite-compiled.a \
        $(pkg-config --cflags --libs onnxlite) -o user/loaded
    sees_a_seven user/loaded
    ;;
archive)
    cmake -S onnxlite -B onnxlite/build -DONNXLITE_BUILD_TESTS=OFF -DONNXLITE_BUILD_EXAMPLES=OFF
    (cd onnxlite/build && cpack -G TGZ)
    mkdir prefix
    tar -xf onnxlite/build/onnxlite-"$VERSION"-*.tar.gz -C prefix --strip-components 1
    rm -r onnxlite
    build_user find_package "$PWD/prefix"
    build_planned
    ;;
*)
    exit 2
    ;;
esac
