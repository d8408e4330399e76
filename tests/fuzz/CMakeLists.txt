# The libFuzzer targets. tests/fuzz/run builds and runs them.

foreach(name wire tensor model)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
    onnxlite_own_target(fuzz-${name})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Bytes that are changed blindly get past comparisons only if the fuzzer sees their operands.
foreach(name wire tensor)
    target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    target_compile_definitions(fuzz-${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_libraries(fuzz-${name} PRIVATE onnxlite::onnxlite)
endforeach()

target_sources(fuzz-model PRIVATE mutator.cpp)
target_link_libraries(fuzz-model PRIVATE onnxlite::compiled)
