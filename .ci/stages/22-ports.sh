# Compilers, flags and standard libraries other than the usual ones.
[ "$(uname -m)" = x86_64 ] || skip_the_rest "it needs an x86-64 machine"

python_tests "what MSVC would see" tests/portability/test_msvc.py
python_tests "flags for AArch64" tests/portability/test_aarch64_flags.py
python_tests "numbers as text" tests/portability/test_numbers.py
python_tests "beside other headers" tests/portability/test_neighbours.py
python_tests "link order and fast maths" tests/portability/test_link_order.py
