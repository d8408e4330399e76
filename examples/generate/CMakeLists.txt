if(TARGET examples-json)
    onnxlite_add_example(generate examples-json)
endif()
