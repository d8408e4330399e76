file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(onnxlite-cli ${sources})
target_link_libraries(onnxlite-cli PRIVATE onnxlite::compiled)
target_compile_definitions(onnxlite-cli PRIVATE ONNXLITE_CLI_VERSION="${PROJECT_VERSION}")

# One translation unit, so that the library's headers are parsed once.
set_target_properties(onnxlite-cli PROPERTIES
    OUTPUT_NAME onnxlite
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)

# It shares inline functions with the engine, and the linker keeps this copy of them.
if(ONNXLITE_FAST_FAMILIES STREQUAL "all" OR "engine" IN_LIST ONNXLITE_FAST_FAMILIES)
    onnxlite_own_target(onnxlite-cli)
else()
    onnxlite_own_target(onnxlite-cli LEVEL 0)
endif()
