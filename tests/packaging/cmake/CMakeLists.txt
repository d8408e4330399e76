# A user's project. ROUTE says how it gets onnxlite, and FROM where.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

if(ROUTE STREQUAL "add_subdirectory")
    add_subdirectory(onnxlite)
elseif(ROUTE STREQUAL "FetchContent")
    include(FetchContent)
    # In the folders of the first route, so that ccache has the objects.
    FetchContent_Declare(onnxlite GIT_REPOSITORY ${FROM} GIT_TAG main
        SOURCE_DIR ${PROJECT_SOURCE_DIR}/onnxlite BINARY_DIR ${PROJECT_BINARY_DIR}/onnxlite)
    FetchContent_MakeAvailable(onnxlite)
else()
    find_package(onnxlite 0.1 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
    find_package(onnxlite 0.1 REQUIRED)  # As a second dependency would.
endif()

# A plug-in, so the compiled library has to be position-independent.
add_library(plugin SHARED loaded.cpp)
target_link_libraries(plugin PUBLIC onnxlite::compiled)
onnxlite_embed(plugin digits.onnx NAME digits)
install(TARGETS plugin EXPORT user)
install(EXPORT user DESTINATION cmake)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(loaded ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(loaded PRIVATE plugin)

add_executable(planned EXCLUDE_FROM_ALL planned.cpp)
target_link_libraries(planned PRIVATE onnxlite::onnxlite)
onnxlite_embed(planned digits.onnx NAME digits)

add_library(plain OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(plain PRIVATE onnxlite::onnxlite)
