# What the tests of the Vulkan back end share. They need a loader, a driver and the validation layer.

find_file(ONNXLITE_VULKAN_LAYER VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
find_library(ONNXLITE_VULKAN_LOADER vulkan)
if(NOT ONNXLITE_VULKAN_DIR OR NOT ONNXLITE_VULKAN_LAYER OR NOT ONNXLITE_VULKAN_LOADER OR NOT UNIX)
    message(STATUS "The tests on a GPU are left out: install libvulkan-dev vulkan-validationlayers mesa-vulkan-drivers")
    return()
endif()

add_library(test-devices STATIC support/devices.cpp support/vulkan_loader.cpp)
target_link_libraries(test-devices PUBLIC onnxlite::compiled)

# With its folder in LD_LIBRARY_PATH, it gives any program the validation layer and the disguises.
add_library(test-loader SHARED support/vulkan_loader.cpp)
target_link_libraries(test-loader PRIVATE onnxlite::onnxlite)
target_compile_definitions(test-loader PRIVATE STANDS_IN_FOR_LOADER)
set_target_properties(test-loader PROPERTIES
    OUTPUT_NAME vulkan SUFFIX .so.1 NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-loader)

foreach(target test-devices test-loader)
    target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_include_directories(${target} SYSTEM PUBLIC ${ONNXLITE_VULKAN_DIR})
    target_compile_definitions(${target} PRIVATE REAL_VULKAN_LOADER="${ONNXLITE_VULKAN_LOADER}")
    target_link_libraries(${target} PUBLIC ${CMAKE_DL_LIBS})
    onnxlite_own_target(${target} LEVEL 0)
endforeach()
