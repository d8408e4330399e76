find_path(ONNXLITE_LV2_DIR lv2/core/lv2.h DOC "The folder that holds lv2/core/lv2.h")
if(NOT ONNXLITE_LV2_DIR)
    message(STATUS "The example 'amplifier' is left out: install lv2-dev")
    return()
endif()

# A host finds the bundle once LV2_PATH names the folder lv2 of the build.
set(bundle ${PROJECT_BINARY_DIR}/lv2/amplifier.lv2)
configure_file(manifest.ttl.in ${bundle}/manifest.ttl @ONLY)

add_library(amplifier MODULE plugin.cpp)
target_include_directories(amplifier SYSTEM PRIVATE ${ONNXLITE_LV2_DIR})
target_link_libraries(amplifier PRIVATE onnxlite::onnxlite)
set_target_properties(amplifier PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<1:${bundle}> CXX_VISIBILITY_PRESET hidden)
onnxlite_own_target(amplifier)
onnxlite_embed(amplifier overdrive.onnx NAME overdrive)
