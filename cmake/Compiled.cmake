# onnxlite::compiled: the engine, the toolkit and every operator, compiled once. Whoever links it sees only
# declarations in <onnxlite/run.hpp> and <onnxlite/toolkit.hpp>.

set(ONNXLITE_FAMILIES all CACHE STRING "The operator families in onnxlite::compiled: a list, or all")

# What shares kernels or helpers shares a translation unit, so that those are compiled once.
set(onnxlite_operator_units
    "layers|attention conv image linear norm pool recurrent sequence_models"
    "quantized|quantized transformers"
    "elements|binary cast reduce unary"
    "movement|control essential indexing sequence shape"
    "others|contrib ml random signal text training"
    CACHE INTERNAL "")
set(onnxlite_other_units
    "opening|model/opening"
    "engine|exec/make_engine exec/make_generator exec/stream/make_stream"
    "files|toolkit/io/reading_and_writing"
    "editing|toolkit/edit/editing"
    "converting|toolkit/convert/converting toolkit/simplify/simplifying toolkit/quantize/quantizing"
    "inspecting|toolkit/check/checking toolkit/compare/comparing toolkit/inspect/inspecting"
    CACHE INTERNAL "")

# The project that links the library may be a plug-in or a Python module, and may ask for fast maths in its own code.
function(onnxlite_suit_other_projects target)
    get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
    if(has_shared_libraries AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/fp:precise,-fno-fast-math>)
endfunction()

# So that its speed and its results do not depend on what is linked before it.
function(onnxlite_rename_inline_copies target)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_NM AND CMAKE_OBJCOPY)
        add_custom_command(TARGET ${target} POST_BUILD VERBATIM
            COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:${target}> -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
                -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RenameInlineCopies.cmake)
    endif()
endfunction()

# Sets `name` and the list `members` from an entry of the tables above.
macro(onnxlite_read_unit entry)
    string(REGEX MATCHALL "[^| ]+" members "${entry}")
    list(POP_FRONT members name)
endmacro()

# Writes the units that hold operators, and adds them to the list `sources`.
function(onnxlite_write_operator_units templates generated)
    set(families "")
    set(declarations "")
    set(calls "")
    set(unknown ${ONNXLITE_FAMILIES})
    list(JOIN ONNXLITE_FAMILIES "|" wanted)
    foreach(entry IN LISTS onnxlite_operator_units)
        onnxlite_read_unit("${entry}")
        list(APPEND families ${members})
        if(NOT wanted STREQUAL "all")
            list(FILTER members INCLUDE REGEX "^(essential|${wanted})$")
        endif()
        if(members)
            list(TRANSFORM members APPEND _ops)
            list(JOIN members ", " sets)
            configure_file(${templates}/operators.cpp.in ${generated}/${name}.cpp @ONLY)
            list(APPEND sources ${generated}/${name}.cpp)
            string(APPEND declarations "void add_${name}_unit(OpRegistry& registry);\n")
            string(APPEND calls "    add_${name}_unit(registry);\n")
        endif()
    endforeach()
    list(REMOVE_ITEM unknown all ${families})
    if(unknown)
        message(FATAL_ERROR "ONNXLITE_FAMILIES names '${unknown}'. The families are: ${families}")
    endif()
    configure_file(${templates}/families.cpp.in ${generated}/families.cpp @ONLY)
    set(sources ${sources} ${generated}/families.cpp PARENT_SCOPE)
endfunction()

# Writes the sources into the folder `generated`.
function(onnxlite_add_compiled_library generated)
    set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled)
    set(sources "")
    onnxlite_write_operator_units(${templates} ${generated})
    foreach(entry IN LISTS onnxlite_other_units)
        onnxlite_read_unit("${entry}")
        list(TRANSFORM members REPLACE ".+" "#include \"onnxlite/\\0.hpp\"")
        list(JOIN members "\n" includes)
        configure_file(${templates}/unit.cpp.in ${generated}/${name}.cpp @ONLY)
        list(APPEND sources ${generated}/${name}.cpp)
    endforeach()

    add_library(onnxlite-compiled STATIC EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(onnxlite-compiled PUBLIC onnxlite::onnxlite)
    target_compile_definitions(onnxlite-compiled PUBLIC ONNXLITE_COMPILED PRIVATE ONNXLITE_IN_LIBRARY)
    onnxlite_rename_inline_copies(onnxlite-compiled)
    onnxlite_own_target(onnxlite-compiled)
    onnxlite_suit_other_projects(onnxlite-compiled)

    # Not an alias, so that a library which links it can be installed and exported.
    add_library(onnxlite::compiled INTERFACE IMPORTED GLOBAL)
    target_link_libraries(onnxlite::compiled INTERFACE onnxlite-compiled)
endfunction()
