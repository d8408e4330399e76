# Every Python test that tests/run and the stage compile-time leave: real models, random cases, and the toolkit.
python_tests "marked slow" -m slow --ignore tests/compile_time
