# The flags of the project's own targets. Nothing here reaches a target that merely links onnxlite.

if(onnxlite_IS_TOP_LEVEL)
    set(ONNXLITE_SANITIZER_FLAGS "" CACHE STRING "A list of flags to compile and link the project's own targets with")
endif()

# Sets `out` to the flag for optimisation `level`, or to nothing where a build type or the user's flags choose one.
function(onnxlite_optimization_flag out level)
    if(MSVC OR CMAKE_BUILD_TYPE OR CMAKE_CONFIGURATION_TYPES OR CMAKE_CXX_FLAGS MATCHES "(^| )-O")
        set(${out} "" PARENT_SCOPE)
    else()
        set(${out} -O${level} PARENT_SCOPE)
    endif()
endfunction()

# onnxlite_own_target(target [LEVEL 0]) turns on the warnings, every instruction set, and plain -O2 unless another
# level is given.
function(onnxlite_own_target target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LEVEL "")
    if(NOT DEFINED arg_LEVEL)
        set(arg_LEVEL 2)
    endif()
    target_compile_definitions(${target} PRIVATE ONNXLITE_HAS_SCALAR=1)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /bigobj /permissive- /utf-8)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
        return()
    endif()
    # Instrumented code gains little from -O2, and takes far longer to compile with it.
    if(ONNXLITE_SANITIZER_FLAGS AND arg_LEVEL GREATER 1)
        set(arg_LEVEL 1)
    endif()
    onnxlite_optimization_flag(optimization ${arg_LEVEL})
    target_compile_options(${target} PRIVATE ${optimization} ${ONNXLITE_SANITIZER_FLAGS} -Wall -Wextra -Wpedantic)
    target_link_options(${target} PUBLIC ${ONNXLITE_SANITIZER_FLAGS})
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
    if(ONNXLITE_WERROR)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()
