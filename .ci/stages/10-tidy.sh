# clang-tidy on all code. Parsing and checking the headers is most of the work, so sources are checked in groups.
source_of_group() {
    unity "$WORK/$1.cpp" "${@:2}"
    echo "$WORK/$1.cpp"
}

# tidy FILE FLAG...
tidy() {
    check "${1##*/}" clang-tidy-19 --quiet --config-file=.clang-tidy "$1" -- -std=c++20 -Iinclude -Itests \
        "${WARNINGS[@]}" -Wno-unused-function "${@:2}"
}

mapfile -t headers < <(sources '*.hpp' | grep '^include/')
unity "$WORK/library.cpp" "${headers[@]}"
# Templates that nothing instantiates would be checked only in part.
echo 'void instantiate(const onnxlite::Model& model) { onnxlite::Executor<>{model}; }' >>"$WORK/library.cpp"
tidy "$WORK/library.cpp"

tidy "$(source_of_group windows include/onnxlite/platform/write_file.hpp examples/cli/windows/console.cpp)" \
    --target=x86_64-w64-mingw32 -isystem/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++{,/x86_64-w64-mingw32}
tidy "$(source_of_group cli examples/cli/*.cpp)" -DONNXLITE_COMPILED
for folder in $(sources '*_test.cpp' | cut -d/ -f2 | sort -u); do
    mapfile -t tests < <(sources '*_test.cpp' | grep "^tests/$folder/")
    tidy "$(source_of_group "tests-$folder" "${tests[@]}")" -DONNXLITE_COMPILED '-DONNXLITE_CLI="onnxlite"'
done
tidy "$(source_of_group benchmarks bench/*_bench.cpp)" -DONNXLITE_COMPILED

# Programs of one file. Some include the digits model as a header.
cmake -DMODEL="$PWD/examples/digits/digits.onnx" -DNAME=digits -DHEADER="$WORK/digits.hpp" -P cmake/WriteModelHeader.cmake
packaging=(-isystem "$WORK" -Iexamples/digits -isystem build-tools/onnxruntime/include/onnxruntime/core/session)
for file in tests/packaging/{loaded,neighbours,reader}.cpp; do
    tidy "$file" "${packaging[@]}" -DONNXLITE_COMPILED
done
tidy tests/packaging/planned.cpp "${packaging[@]}" -fconstexpr-steps=2000000000
for file in $(sources '*.cpp' | grep -vE '^(tests/packaging|cmake/compiled)/' |
    grep -vE '_test\.cpp$|_bench\.cpp$|^examples/cli/|^tests/support/main'); do
    tidy "$file" -isystem "$WORK"
done
