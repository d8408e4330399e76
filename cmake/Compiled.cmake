# onnxlite::compiled: the engine and every operator, compiled once. Each family is a translation unit of its own,
# so that changing an operator rebuilds one file. Whoever links it sees only declarations in <onnxlite.hpp>.

set(ONNXLITE_FAMILIES all CACHE STRING "The operator families in onnxlite::compiled: a list, or all")
if(onnxlite_IS_TOP_LEVEL)
    set(ONNXLITE_FAST_FAMILIES all CACHE STRING
        "The families built at -O2 and not -O0: a list, in which engine stands for passes, planner and tools, or all")
endif()

# The project that links the library may be a plug-in, and may ask for fast maths in its own code.
function(onnxlite_suit_other_projects target)
    get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
    if(has_shared_libraries AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/fp:precise,-fno-fast-math>)
endfunction()

# Writes the sources into the folder `generated`.
function(onnxlite_add_compiled_library include_folder generated)
    set(headers ${include_folder}/onnxlite)
    set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled)

    file(GLOB families CONFIGURE_DEPENDS RELATIVE ${headers}/ops ${headers}/ops/*.hpp)
    list(TRANSFORM families REPLACE "\\.hpp$" "")
    list(REMOVE_ITEM families all)
    if(NOT ONNXLITE_FAMILIES STREQUAL "all")
        foreach(family IN LISTS ONNXLITE_FAMILIES)
            if(NOT family IN_LIST families)
                message(FATAL_ERROR "ONNXLITE_FAMILIES names '${family}'. The families are: ${families}")
            endif()
        endforeach()
        list(JOIN ONNXLITE_FAMILIES "|" wanted)
        list(FILTER families INCLUDE REGEX "^(essential|${wanted})$")
    endif()

    set(declarations "")
    set(calls "")
    foreach(family IN LISTS families)
        configure_file(${templates}/family.cpp.in ${generated}/${family}.cpp @ONLY)
        string(APPEND declarations "void add_${family}_ops(OpRegistry& registry);\n")
        string(APPEND calls "    add_${family}_ops(registry);\n")
    endforeach()
    configure_file(${templates}/families.cpp.in ${generated}/families.cpp @ONLY)

    set(engine families)
    foreach(header model/opening exec/make_engine toolkit/io/reading_and_writing toolkit/edit/editing
            toolkit/simplify/simplifying toolkit/check/checking toolkit/compare/comparing toolkit/inspect/inspecting
            toolkit/convert/converting toolkit/quantize/quantizing)
        get_filename_component(unit ${header} NAME)
        configure_file(${templates}/unit.cpp.in ${generated}/${unit}.cpp @ONLY)
        list(APPEND engine ${unit})
    endforeach()

    set(optimized ${ONNXLITE_FAST_FAMILIES})
    if("engine" IN_LIST optimized)
        list(APPEND optimized ${engine})
    endif()
    set(fast "")
    set(slow "")
    foreach(unit IN LISTS engine families)
        if(NOT onnxlite_IS_TOP_LEVEL OR optimized STREQUAL "all" OR unit IN_LIST optimized)
            list(APPEND fast ${generated}/${unit}.cpp)
        else()
            list(APPEND slow ${generated}/${unit}.cpp)
        endif()
    endforeach()

    # The linker keeps the first copy of an inline function, so the optimised units come first.
    add_library(onnxlite-compiled STATIC EXCLUDE_FROM_ALL ${fast} ${slow})
    target_link_libraries(onnxlite-compiled PUBLIC onnxlite::onnxlite)
    target_compile_definitions(onnxlite-compiled PUBLIC ONNXLITE_COMPILED)
    onnxlite_own_target(onnxlite-compiled)
    onnxlite_optimization_flag(unoptimized 0)
    set_source_files_properties(${slow} PROPERTIES COMPILE_OPTIONS "${unoptimized}")
    if(NOT onnxlite_IS_TOP_LEVEL)
        onnxlite_suit_other_projects(onnxlite-compiled)
    endif()

    # Not an alias, so that a library which links it can be installed and exported.
    add_library(onnxlite::compiled INTERFACE IMPORTED GLOBAL)
    target_link_libraries(onnxlite::compiled INTERFACE onnxlite-compiled)
endfunction()
