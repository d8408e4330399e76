# StaticExecutor with both compilers: models that must not compile, real models, and each operator.
python_tests "tests/compile_time" tests/compile_time -m slow
