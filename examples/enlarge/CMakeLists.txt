if(TARGET examples-stb)
    onnxlite_add_example(enlarge examples-stb)
endif()
