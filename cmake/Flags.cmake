# The flags of the project's own targets. Nothing here reaches a target that merely links onnxlite.

option(ONNXLITE_WERROR "Treat warnings in the project's own targets as errors" ${PROJECT_IS_TOP_LEVEL})

# Sets `out` to the flag for optimisation `level`, or to nothing where a build type or the user's flags choose one.
function(onnxlite_optimization_flag out level)
    if(MSVC OR CMAKE_BUILD_TYPE OR CMAKE_CONFIGURATION_TYPES OR CMAKE_CXX_FLAGS MATCHES "(^| )-O")
        set(${out} "" PARENT_SCOPE)
    else()
        set(${out} -O${level} PARENT_SCOPE)
    endif()
endfunction()

# onnxlite_own_target(target [LEVEL 0]) turns on the warnings, and plain -O2 unless another level is given.
function(onnxlite_own_target target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LEVEL "")
    if(NOT DEFINED arg_LEVEL)
        set(arg_LEVEL 2)
    endif()
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /bigobj /permissive- /utf-8)
        return()
    endif()
    onnxlite_optimization_flag(optimization ${arg_LEVEL})
    target_compile_options(${target} PRIVATE ${optimization} -Wall -Wextra -Wpedantic)
    if(ONNXLITE_WERROR)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()
