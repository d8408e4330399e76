# onnxlite_embed(<target> <model.onnx> NAME <name>)
#
# Gives the target a header <name>.hpp that defines the model's bytes as the constant <name>, makes it again when
# the model changes, and raises the compiler's limits on constant evaluation. It needs nothing but CMake, so it
# also works when cross-compiling.
function(onnxlite_embed target model)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME "")
    if(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Usage: onnxlite_embed(<target> <model.onnx> NAME <a C++ identifier>)")
    endif()
    get_filename_component(model "${model}" ABSOLUTE)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-models")
    set(header "${folder}/${arg_NAME}.hpp")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteModelHeader.cmake")
    add_custom_command(
        OUTPUT "${header}"
        COMMAND "${CMAKE_COMMAND}" "-DMODEL=${model}" "-DNAME=${arg_NAME}" "-DHEADER=${header}" -P "${script}"
        DEPENDS "${model}" "${script}"
        DEPFILE "${header}.d"
        COMMENT "Embedding ${arg_NAME}"
        VERBATIM)
    # A target of its own, because a command's output belongs to this folder, and the target may be of another.
    add_custom_target(${target}-embed-${arg_NAME} DEPENDS "${header}")
    add_dependencies(${target} ${target}-embed-${arg_NAME})
    target_include_directories(${target} PRIVATE "${folder}")
    onnxlite_raise_constexpr_limits(${target})
endfunction()

function(onnxlite_raise_constexpr_limits target)
    set(most 2147483647)
    set(to_clang "$<$<BOOL:${MSVC}>:/clang:>")
    target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fconstexpr-ops-limit=68719476736;-fconstexpr-loop-limit=${most}>"
        "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${to_clang}-fconstexpr-steps=${most}>"
        "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/constexpr:steps${most}>")
endfunction()
