# Gives a static library's copies of inline functions and templates names of their own:
#     cmake -DLIBRARY=libx.a -DNM=nm -DOBJCOPY=objcopy -P RenameInlineCopies.cmake
#
# Of all copies that have one name, the linker keeps the first. So a user's file, compiled with -O0, -march=native or
# -ffast-math, would lend its std::isnan, std::sort or kernels to the library. This works on ELF files.
cmake_minimum_required(VERSION 3.21)

# The columns are name, value, class, type, size, line and section. Objects made with -flto match none of the patterns.
execute_process(COMMAND ${NM} --format=sysv --defined-only ${LIBRARY} OUTPUT_VARIABLE table ERROR_QUIET)
string(REPLACE " " "" table "${table}")
set(column "\\|[^|\n]*")

# Weak functions, and the names of the groups in which the linker keeps or drops a constructor's variants together.
string(REGEX MATCHALL "\n_Z[^|\n]*${column}\\|(W\\|FUNC|n\\|NOTYPE)" functions "${table}")
# Our constant tables of pointers, which lead to functions. Variables and the identities of types stay shared.
string(REGEX MATCHALL "\n_ZZ?NK?8onnxlite[^|\n]*${column}\\|[Vu]${column}${column}${column}\\|\\.data\\.rel\\.ro" tables
    "${table}")

set(names ${functions} ${tables})
list(TRANSFORM names REPLACE "^\n([^|]*).*" "\\1 \\1.onnxlite\n")
list(REMOVE_DUPLICATES names)
if(names)
    list(JOIN names "" lines)
    file(WRITE ${LIBRARY}.names "${lines}")
    execute_process(COMMAND ${OBJCOPY} --redefine-syms=${LIBRARY}.names ${LIBRARY} COMMAND_ERROR_IS_FATAL ANY)
    file(REMOVE ${LIBRARY}.names)
endif()
