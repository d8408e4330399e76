if(TARGET examples-stb)
    onnxlite_add_example(classify examples-stb)
endif()
