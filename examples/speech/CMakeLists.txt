if(TARGET examples-sounds)
    onnxlite_add_example(speech examples-sounds)
endif()
