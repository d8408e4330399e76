# What `cmake --install` and CPack deliver. No file names the prefix, so the result may be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/onnxlite)
set(generated ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/onnxlite)
if(TARGET onnxlite-cli)
    # Optional, so that the library installs without anything being compiled.
    install(TARGETS onnxlite-cli OPTIONAL)
endif()
foreach(module onnxlite-pictures onnxlite-sounds)
    if(TARGET ${module})
        install(TARGETS ${module} OPTIONAL DESTINATION $<IF:$<PLATFORM_ID:Windows>,${CMAKE_INSTALL_BINDIR},lib/onnxlite>)
    endif()
endforeach()

install(TARGETS onnxlite EXPORT onnxlite-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT onnxlite-targets NAMESPACE onnxlite:: DESTINATION ${package_folder})
configure_package_config_file(cmake/onnxlite-config.cmake.in ${generated}/onnxlite-config.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# A program written against one release works with every later one.
write_basic_package_version_file(${generated}/onnxlite-config-version.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${generated}/onnxlite-config.cmake ${generated}/onnxlite-config-version.cmake
    cmake/Compiled.cmake cmake/Embed.cmake cmake/Flags.cmake cmake/RenameInlineCopies.cmake cmake/WriteModelHeader.cmake
    DESTINATION ${package_folder})
install(DIRECTORY cmake/compiled DESTINATION ${package_folder})

file(RELATIVE_PATH include_folder ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/onnxlite.pc.in ${generated}/onnxlite.pc @ONLY)
install(FILES ${generated}/onnxlite.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ ZIP)
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_VERBATIM_VARIABLES ON)
    string(REGEX REPLACE "[^A-Za-z0-9/]" "." top "${PROJECT_SOURCE_DIR}")
    set(CPACK_SOURCE_IGNORE_FILES "^${top}/(build[^/]*|\\.git|\\.[a-z]*_cache|\\.venv[^/]*)/" "/__pycache__/")
    include(CPack)
endif()
