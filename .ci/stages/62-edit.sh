# Saving, infer, optimize and extract on real models, against onnx and ONNX Runtime.
need_shared
need_cli

check "copy_model" compile g++ -DONNXLITE_COMPILED tests/edit/copy_model.cpp build/libonnxlite-compiled.a -pthread \
    -o "$WORK/copy_model"
suite "models" tests/edit/check_models.py "$CLI" "$WORK/copy_model" "$SHARED/models"
