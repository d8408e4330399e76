if(TARGET examples-pictures)
    onnxlite_add_example(image_decoder examples-pictures)
endif()
