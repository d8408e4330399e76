if(TARGET examples-stb)
    onnxlite_add_example(faces examples-stb)
endif()
