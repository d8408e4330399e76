# The README's command that builds everything, and runs the C++ tests and the quick Python tests.
with_pytest_report "tests/run" tests/run -DONNXLITE_WERROR=ON
