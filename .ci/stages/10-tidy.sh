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

tidy "$(source_of_group windows include/onnxlite/platform/write_file.hpp examples/cli/{windows/console,modules}.cpp)" \
    --target=x86_64-w64-mingw32 -isystem/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++{,/x86_64-w64-mingw32}
# The examples on real models join the command line, each with its main under another name.
applications=(examples/{chat,classify,encrypted,enlarge,faces,image_decoder,speech}/main.cpp tests/examples/real_time.cpp)
awk 'BEGIN { print "#include <onnxlite/vulkan.hpp>" } { print "#define main main_" NR "\n" $0 "\n#undef main" }' \
    "$(source_of_group programs examples/cli/*.cpp "${applications[@]}")" >"$WORK/examples.cpp"
tidy "$WORK/examples.cpp" -DONNXLITE_COMPILED -DCLI_HAS_RE2 -DCLI_HAS_VULKAN
tidy "$(source_of_group pictures examples/media/picture_codec.cpp examples/cli/modules/pictures.cpp)" \
    -isystem /usr/include/GraphicsMagick
tidy "$(source_of_group sounds examples/media/sound.cpp examples/cli/modules/sounds.cpp)"
mapfile -t python_flags < <(python3 -c 'import nanobind, numpy, sysconfig
for folder in nanobind.include_dir(), numpy.get_include(), sysconfig.get_path("include"): print("-isystem" + folder)')
tidy "$(source_of_group python examples/python/native/*.cpp)" -DONNXLITE_COMPILED "${python_flags[@]}"
# exec and robustness each replace operator new, so robustness goes with the tests that need no operators.
apart='^tests/(robustness|core|kernels|platform|wire|compile_time)/'
mapfile -t first < <(sources '*_test.cpp' | grep -E "$apart")
mapfile -t second < <(sources '*_test.cpp' | grep -vE "$apart|^tests/vulkan/")
tidy "$(source_of_group tests-first "${first[@]}")" -DONNXLITE_COMPILED
tidy "$(source_of_group tests-second "${second[@]}")" -DONNXLITE_COMPILED '-DONNXLITE_CLI="onnxlite"'
tidy "$(source_of_group tests-vulkan tests/vulkan/*/*_test.cpp tests/support/{devices,vulkan_loader}.cpp)" \
    -DONNXLITE_COMPILED -DSTANDS_IN_FOR_LOADER '-DREAL_VULKAN_LOADER="libvulkan.so"'
awk '{ print "#define LLVMFuzzerTestOneInput target_" NR "\n" $0 "\n#undef LLVMFuzzerTestOneInput" }' \
    "$(source_of_group targets tests/fuzz/*.cpp)" >"$WORK/fuzz.cpp"
tidy "$WORK/fuzz.cpp" -DONNXLITE_COMPILED
tidy "$(source_of_group benchmarks bench/*_bench.cpp)" -DONNXLITE_COMPILED -fconstexpr-steps=2000000000

# side_by_side NAME FILE... gives each program a namespace, after the headers that any of them includes.
side_by_side() {
    local file
    {
        # lv2_util.h has no include guard.
        grep -h '^#include' "${@:2}" | grep -v lv2_util.h | awk '!seen[$2]++'
        for file in "${@:2}"; do
            printf 'namespace %s {\n#include "%s"\n}\n' "${file//[\/.]/_}" "$PWD/$file"
        done
    } >"$WORK/$1.cpp"
    echo "$WORK/$1.cpp"
}

# Programs of one file. Some include the digits model as a header. In a namespace, main no longer returns 0 unasked.
cmake -DMODEL="$PWD/examples/digits/digits.onnx" -DNAME=digits -DHEADER="$WORK/digits.hpp" -P cmake/WriteModelHeader.cmake
cmake -DMODEL="$PWD/examples/amplifier/overdrive.onnx" -DNAME=overdrive -DHEADER="$WORK/overdrive.hpp" -P cmake/WriteModelHeader.cmake
flags=(-isystem "$WORK" -Iexamples/digits -Iexamples/cortex_m -Itests/packaging -Wno-return-type -fconstexpr-steps=2000000000)
header_only=(examples/amplifier/plugin.cpp examples/digits/{main,three_ways}.cpp examples/cortex_m/{compiled,loaded}.cpp scripts/list_schemas.cpp
    tests/compile_time/refused_models.cpp tests/packaging/planned.cpp bench/exported_executor.cpp
    tests/portability/{block_products,casts,dot_product,every_isa}.cpp bench/arm/{kernels,run_case}.cpp)
# They join every header of the library. Templates that nothing instantiates would be checked only in part.
mapfile -t headers < <(sources '*.hpp' | grep '^include/')
unity "$WORK/library.cpp" "${headers[@]}" "$(side_by_side header-only "${header_only[@]}")"
echo 'void instantiate(const onnxlite::Model& model) { onnxlite::Executor<>{model}; }' >>"$WORK/library.cpp"
tidy "$WORK/library.cpp" "${flags[@]}"
linked=(tests/packaging/{loaded,neighbours,on_gpu,reader}.cpp tests/edit/copy_model.cpp)
tidy "$(side_by_side linked "${linked[@]}")" "${flags[@]}" -DONNXLITE_COMPILED -DONNXLITE_VULKAN \
    -isystem build-tools/onnxruntime/include/onnxruntime/core/session
for file in $(sources '*.cpp' | grep -vE '^(tests/fuzz|cmake/compiled)/' |
    grep -vE '_test\.cpp$|_bench\.cpp$|^examples/(cli|media|python)/|^tests/support/'); do
    mode=-UONNXLITE_COMPILED
    [[ $file == tests/exec/* || $file == tests/portability/* ]] && mode=-DONNXLITE_COMPILED
    [[ " ${applications[*]} ${header_only[*]} ${linked[*]} " == *" $file "* ]] || tidy "$file" -isystem "$WORK" "$mode"
done
