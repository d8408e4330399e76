# The README's command that builds everything and runs the tests.
check "tests/run" tests/run
