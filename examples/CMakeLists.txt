option(ONNXLITE_USE_STB "Read and write pictures in the command line and the examples, if stb is installed" ON)

# examples-stb: stb's decoders and encoders, compiled once.
if(ONNXLITE_USE_STB)
    find_path(ONNXLITE_STB_DIR stb_image.h PATH_SUFFIXES stb DOC "The folder of stb_image.h and stb_image_write.h")
endif()
if(ONNXLITE_USE_STB AND ONNXLITE_STB_DIR)
    file(CONFIGURE OUTPUT stb.cpp CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_PNM
#include <stb_image.h>
#include <stb_image_write.h>
]])
    add_library(examples-stb STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/stb.cpp)
    target_include_directories(examples-stb SYSTEM PUBLIC ${ONNXLITE_STB_DIR})
    target_compile_definitions(examples-stb INTERFACE EXAMPLES_HAVE_STB)
    onnxlite_optimization_flag(optimization 1)
    target_compile_options(examples-stb PRIVATE ${optimization})
else()
    message(STATUS "Without stb, the command line reads no pictures, and the examples on pictures are left out")
endif()

# Builds main.cpp of the current folder as the program `name`, with the libraries that follow.
function(onnxlite_add_example name)
    add_executable(${name} main.cpp)
    target_link_libraries(${name} PRIVATE onnxlite::compiled ${ARGN})
    onnxlite_own_target(${name} LEVEL 1)
endfunction()

# Every folder here that has a CMakeLists.txt is part of the build.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
