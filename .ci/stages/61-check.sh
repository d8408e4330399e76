# The checker finds no error in a sound model, and the one fault of each broken one.
need_shared
need_cli

suite "check" python3 tests/check/check_cases.py "$CLI" "$SHARED/models" "$SHARED/conformance" "$SHARED/cases" \
    --skip tests/conformance_failures.txt
