# The script behind onnxlite_embed: cmake -DMODEL=... -DNAME=... -DHEADER=... -P WriteModelHeader.cmake
cmake_minimum_required(VERSION 3.21)

# Every byte is escaped, so no text of the model can act as code. The literal comes in pieces of 256 bytes, as MSVC
# limits the length of each.
function(literal_of out hex)
    string(REPEAT "." 1024 piece)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(REGEX REPLACE "(${piece})" "\\1\"\n\"" escaped "${escaped}")
    set(${out} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

function(text_of out hex)
    string(REGEX MATCHALL ".." pairs "${hex}")
    set(text "")
    foreach(pair IN LISTS pairs)
        math(EXPR code "0x${pair}")
        if(code LESS 32)
            set(code 63)
        endif()
        string(ASCII ${code} character)
        string(APPEND text "${character}")
    endforeach()
    set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The external files, as hexadecimal names: the values of the entries whose key is "location". A wrong guess costs
# nothing, since only files that exist are embedded and the compiler looks up what the model really names.
function(find_locations out hex)
    set(key "0a086c6f636174696f6e12")
    string(REGEX MATCHALL "${key}[0-7]." starts "${hex}")
    list(REMOVE_DUPLICATES starts)
    set(locations "")
    foreach(start IN LISTS starts)
        string(SUBSTRING "${start}" 22 2 length)
        math(EXPR length "0x${length}")
        string(REPEAT ".." ${length} name)
        string(REGEX MATCHALL "${start}${name}" entries "${hex}")
        list(TRANSFORM entries REPLACE "^${start}" "")
        list(APPEND locations ${entries})
    endforeach()
    list(REMOVE_DUPLICATES locations)
    set(${out} "${locations}" PARENT_SCOPE)
endfunction()

# As at run time, data lies in the model's folder, or in the one that a link to the model leads to.
function(is_beside_model out path)
    file(REAL_PATH "${path}" real)
    file(REAL_PATH "${MODEL}" real_model)
    cmake_path(GET real_model PARENT_PATH linked_folder)
    cmake_path(GET MODEL PARENT_PATH folder)
    file(REAL_PATH "${folder}" folder)
    cmake_path(IS_PREFIX folder "${real}" in_folder)
    cmake_path(IS_PREFIX linked_folder "${real}" in_linked_folder)
    if((in_folder OR in_linked_folder) AND EXISTS "${real}" AND NOT IS_DIRECTORY "${real}")
        set(${out} TRUE PARENT_SCOPE)
    else()
        set(${out} FALSE PARENT_SCOPE)
    endif()
endfunction()

function(add_array array hex)
    literal_of(literal "${hex}")
    set(arrays "${arrays}inline constexpr char ${array}[] = ${literal};\n" PARENT_SCOPE)
endfunction()

function(add_dependency path)
    string(REGEX REPLACE "([ #])" "\\\\\\1" path "${path}")
    set(dependencies "${dependencies} ${path}" PARENT_SCOPE)
endfunction()

set(arrays "")
set(dependencies "")
set(files "")
file(READ "${MODEL}" model HEX)
add_array(${NAME}_onnx_bytes "${model}")
add_dependency("${MODEL}")
find_locations(locations "${model}")
cmake_path(GET MODEL PARENT_PATH model_folder)
foreach(location IN LISTS locations)
    text_of(relative "${location}")
    is_beside_model(is_allowed "${model_folder}/${relative}")
    if(is_allowed)
        list(FIND locations "${location}" index)
        file(READ "${model_folder}/${relative}" data HEX)
        add_array(${NAME}_onnx_data_${index} "${data}")
        add_dependency("${model_folder}/${relative}")
        literal_of(literal "${location}")
        string(APPEND files "        {${literal}, {${NAME}_onnx_data_${index}, sizeof ${NAME}_onnx_data_${index} - 1}},\n")
    endif()
endforeach()

set(bytes "{${NAME}_onnx_bytes, sizeof ${NAME}_onnx_bytes - 1}")
if(files)
    set(definition "struct ${NAME}_onnx : std::string_view {
    static constexpr std::string_view external_data[][2] = {\n${files}    };
};

inline constexpr ${NAME}_onnx ${NAME}{${bytes}};")
else()
    set(definition "inline constexpr std::string_view ${NAME}${bytes};")
endif()

file(WRITE "${HEADER}.new" "// An ONNX model, written by onnxlite_embed.
#pragma once

#include <string_view>

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
#endif

${arrays}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

${definition}
")
file(RENAME "${HEADER}.new" "${HEADER}")
string(REGEX REPLACE "([ #])" "\\\\\\1" output "${HEADER}")
file(WRITE "${HEADER}.d" "${output}:${dependencies}\n")
