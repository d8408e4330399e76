if(NOT TARGET examples-json)
    return()
endif()

# The Python package links the same commands, and has its own versions of the two files that need other libraries.
# They are one translation unit, so that the library's headers are parsed once.
set(own_sources modules.cpp name_pattern.cpp)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${own_sources})
add_library(onnxlite-cli-commands OBJECT ${sources})
target_link_libraries(onnxlite-cli-commands PUBLIC onnxlite::compiled PRIVATE examples-json)
set_target_properties(onnxlite-cli-commands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(devices.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(ONNXLITE_VULKAN_DIR)
    target_include_directories(onnxlite-cli-commands SYSTEM PRIVATE ${ONNXLITE_VULKAN_DIR})
    set_source_files_properties(devices.cpp PROPERTIES COMPILE_DEFINITIONS CLI_HAS_VULKAN)
    target_link_libraries(onnxlite-cli-commands PUBLIC ${CMAKE_DL_LIBS})
else()
    message(STATUS "The option --device vulkan is left out: install libvulkan-dev")
endif()
onnxlite_suit_other_projects(onnxlite-cli-commands)
onnxlite_own_target(onnxlite-cli-commands)

add_executable(onnxlite-cli ${own_sources})
target_link_libraries(onnxlite-cli PRIVATE onnxlite-cli-commands ${CMAKE_DL_LIBS})
if(TARGET PkgConfig::re2)
    target_link_libraries(onnxlite-cli PRIVATE PkgConfig::re2)
    target_compile_definitions(onnxlite-cli PRIVATE CLI_HAS_RE2)
else()
    message(STATUS "The options --name and --value of 'onnxlite search' are left out: install pkg-config libre2-dev")
endif()

# The modules of modules.hpp lie beside the program, or once installed in ../lib/onnxlite.
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
foreach(subject pictures sounds)
    if(TARGET examples-${subject})
        add_library(onnxlite-${subject} MODULE modules/${subject}.cpp)
        target_link_libraries(onnxlite-${subject} PRIVATE examples-${subject})
        set_target_properties(onnxlite-${subject} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
        onnxlite_own_target(onnxlite-${subject} LEVEL 0)
        add_dependencies(onnxlite-cli onnxlite-${subject})
        # One path serves both, since CMake would pad that of the build with empty entries, which mean the current folder.
        set_target_properties(onnxlite-cli PROPERTIES
            INSTALL_RPATH "${origin};${origin}/../lib/onnxlite"
            INSTALL_RPATH_USE_LINK_PATH ON
            BUILD_WITH_INSTALL_RPATH ON)
    endif()
endforeach()

if(WIN32)
    if(MSVC)
        target_sources(onnxlite-cli PRIVATE windows/console.cpp windows/onnxlite.manifest)
    else()
        enable_language(RC)
        target_sources(onnxlite-cli PRIVATE windows/console.cpp windows/onnxlite.rc)
    endif()
endif()

set_target_properties(onnxlite-cli PROPERTIES OUTPUT_NAME onnxlite RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
onnxlite_own_target(onnxlite-cli)
