file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(onnxlite-cli ${sources})
target_link_libraries(onnxlite-cli PRIVATE onnxlite::compiled)
if(TARGET examples-stb)
    target_link_libraries(onnxlite-cli PRIVATE examples-stb)
endif()

if(WIN32)
    if(MSVC)
        target_sources(onnxlite-cli PRIVATE windows/console.cpp windows/onnxlite.manifest)
    else()
        enable_language(RC)
        target_sources(onnxlite-cli PRIVATE windows/console.cpp windows/onnxlite.rc)
    endif()
    set_source_files_properties(windows/console.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

# One translation unit, so that the library's headers are parsed once.
set_target_properties(onnxlite-cli PROPERTIES
    OUTPUT_NAME onnxlite
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)

onnxlite_own_target(onnxlite-cli)
