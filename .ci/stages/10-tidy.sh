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

tidy "$(source_of_group cli examples/cli/*.cpp)" -DONNXLITE_COMPILED
for folder in $(sources '*_test.cpp' | cut -d/ -f2 | sort -u); do
    mapfile -t tests < <(sources '*_test.cpp' | grep "^tests/$folder/")
    tidy "$(source_of_group "tests-$folder" "${tests[@]}")" -DONNXLITE_COMPILED '-DONNXLITE_CLI="onnxlite"'
done
tidy "$(source_of_group benchmarks bench/*_bench.cpp)" -DONNXLITE_COMPILED

# Programs of one file. Those with a header that the build generates are checked by the stage that builds them.
for file in $(sources '*.cpp' | grep -vE '_test\.cpp$|_bench\.cpp$|^examples/cli/|^tests/support/main'); do
    if clang++-19 -std=c++20 -Iinclude -Itests -M "$file" >/dev/null 2>&1; then
        tidy "$file"
    else
        note "$file needs generated headers"
    fi
done
