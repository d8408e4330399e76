# On request only: it is meant to be built with one compiler command, which is at the top of main.cpp.
add_executable(digits EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(digits PRIVATE onnxlite::onnxlite)
onnxlite_own_target(digits)

add_executable(digits-three-ways three_ways.cpp)
target_link_libraries(digits-three-ways PRIVATE onnxlite::onnxlite)
onnxlite_own_target(digits-three-ways)
onnxlite_embed(digits-three-ways digits.onnx NAME digits)
