if(TARGET examples-pictures)
    onnxlite_add_example(faces examples-pictures)
endif()
