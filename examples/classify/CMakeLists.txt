if(TARGET examples-pictures)
    onnxlite_add_example(classify examples-pictures)
endif()
