# The extension module of the Python package. pip builds it, with the settings in pyproject.toml.
if(NOT ONNXLITE_BUILD_PYTHON)
    return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(onnxlite-python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(onnxlite-python PRIVATE onnxlite-cli-commands Python::NumPy)
set_target_properties(onnxlite-python PROPERTIES OUTPUT_NAME native UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
onnxlite_own_target(onnxlite-python)

# Without a build type, nanobind would not optimise its own library.
get_target_property(nanobind_library onnxlite-python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
onnxlite_optimization_flag(optimization 2)
target_compile_options(${nanobind_library} PRIVATE ${optimization})

# Only Python's entry is exported, so calls within the library are direct, and it meets no other module's copy.
if(APPLE)
    target_link_options(onnxlite-python PRIVATE LINKER:-exported_symbol,_PyInit_native LINKER:-dead_strip)
elseif(NOT WIN32)
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit_native; local: *; };\n")
    target_link_options(onnxlite-python PRIVATE
        LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:--gc-sections LINKER:-s)
endif()

install(TARGETS onnxlite-python LIBRARY DESTINATION _onnxlite COMPONENT python)

# The module holds code of these packages, whose licences ask that their notices travel with it.
foreach(package nanobind nlohmann-json)
    execute_process(OUTPUT_VARIABLE notice OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY
        COMMAND ${Python_EXECUTABLE} -c "import importlib.metadata as packages
print(next(file.locate().as_posix() for file in packages.files('${package}') if file.name == 'LICENSE'))")
    install(FILES ${notice} DESTINATION _onnxlite/licenses/${package} COMPONENT python)
endforeach()
