# ONNX's backend tests, unusual files, other runtimes' mistakes, and files that must be refused.
need_shared
need_cli

conformance=("$CLI" test "$SHARED/conformance" --skip tests/conformance_failures.txt)
cases=("$CLI" test "$SHARED/cases/ordinary" "$SHARED/cases/reported")
for isa in $(isas); do
    suite "conformance, $isa" "${conformance[@]}" --isa "$isa"
    suite "ordinary and reported, $isa" "${cases[@]}" --isa "$isa"
done
suite "conformance, unoptimised, 2 threads" "${conformance[@]}" --no-optimize --threads 2
suite "ordinary and reported, unoptimised, 2 threads" "${cases[@]}" --no-optimize --threads 2
suite "broken" python3 tests/check_refusals.py "$CLI" "$SHARED/cases/broken"
