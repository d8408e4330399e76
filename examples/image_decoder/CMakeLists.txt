if(TARGET examples-stb)
    onnxlite_add_example(image_decoder examples-stb)
endif()
