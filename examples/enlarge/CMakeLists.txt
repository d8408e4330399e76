if(TARGET examples-pictures)
    onnxlite_add_example(enlarge examples-pictures)
endif()
