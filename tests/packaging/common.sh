# What the scripts of this folder share. Each plays a new user: it works in a fresh folder outside the checkout, on a
# copy of the library, and stops at the first command that fails.
set -euo pipefail
trap 'echo "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
OUTSIDE=$(mktemp -d)
trap 'rm -rf "$OUTSIDE"' EXIT
cd "$OUTSIDE"

export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=1
export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}
export CCACHE_BASEDIR=$OUTSIDE CCACHE_NOHASHDIR=1
STRICT=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
VERSION=$(sed -n 's/^#define ONNXLITE_VERSION_STRING "\(.*\)"/\1/p' "$CHECKOUT/include/onnxlite/core/version.hpp")

# copy_library FOLDER
copy_library() {
    mkdir -p "$1"
    cp -r "$CHECKOUT"/{CMakeLists.txt,meson.build,meson_options.txt,LICENSE,bench,cmake,examples,include,tests} "$1"
}

# new_project FOLDER [FILE...] fills a folder with the user's sources and model, and those files of tests/packaging.
new_project() {
    mkdir -p "$1"
    cp "$CHECKOUT"/tests/packaging/*.[ch]pp "$CHECKOUT"/examples/digits/{drawing.hpp,digits.onnx} "$1"
    for file in "${@:2}"; do
        cp "$CHECKOUT/tests/packaging/$file" "$1"
    done
}

# embed_digits FOLDER, for the routes without CMake.
embed_digits() {
    cmake -DMODEL="$PWD/$1/digits.onnx" -DNAME=digits -DHEADER="$PWD/$1/digits.hpp" \
        -P "$CHECKOUT/cmake/WriteModelHeader.cmake"
}

# vendor FOLDER puts the single header there, made afresh.
vendor() {
    "$CHECKOUT/scripts/amalgamate.py" --output "$1/onnxlite.hpp"
}

sees_a_seven() {
    [ "$("$@")" = "onnxlite $VERSION sees a 7" ]
}

# refuses TEXT COMMAND... succeeds if the command fails, and its output holds the text.
refuses() {
    local output
    if output=$("${@:2}" 2>&1); then
        return 1
    fi
    [[ $output == *"$1"* ]] || { echo "$output"; return 1; }
}

is_empty() {
    [ -z "$1" ] || { echo "$1"; return 1; }
}
