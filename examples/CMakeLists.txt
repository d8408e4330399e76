# What needs a library that is missing is left out, so the project configures anywhere.
# Where the system has no library for JSON, the build of the Python package takes the one that pip has fetched.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /nlohmann_json/include OUTPUT_VARIABLE json_from_pip)
find_path(ONNXLITE_JSON_DIR nlohmann/json.hpp PATHS ${json_from_pip} DOC "The folder that holds nlohmann/json.hpp")
if(ONNXLITE_JSON_DIR)
    add_library(examples-json INTERFACE)
    target_include_directories(examples-json SYSTEM INTERFACE ${ONNXLITE_JSON_DIR})
else()
    message(WARNING "The command line and the example 'chat' are left out: install nlohmann-json3-dev")
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(pictures QUIET IMPORTED_TARGET GraphicsMagick)
    pkg_check_modules(sounds QUIET IMPORTED_TARGET sndfile libmpg123 soxr)
    pkg_check_modules(re2 QUIET IMPORTED_TARGET GLOBAL re2)
endif()

# Makes examples-pictures or examples-sounds of the one source file that sees their libraries.
function(onnxlite_add_media subject source packages)
    if(NOT TARGET PkgConfig::${subject})
        message(STATUS "Reading ${subject}, and the examples on them, are left out: install pkg-config ${packages}")
        return()
    endif()
    add_library(examples-${subject} STATIC EXCLUDE_FROM_ALL media/${source})
    target_link_libraries(examples-${subject} PRIVATE PkgConfig::${subject})
    target_compile_features(examples-${subject} PUBLIC cxx_std_20)
    set_target_properties(examples-${subject} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    onnxlite_own_target(examples-${subject} LEVEL 1)
endfunction()
onnxlite_add_media(pictures picture_codec.cpp libgraphicsmagick1-dev)
onnxlite_add_media(sounds sound.cpp "libsndfile1-dev libmpg123-dev libsoxr-dev")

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
