# Real models and full-size architectures, on every instruction set of this machine, with one thread and two.
need_shared
need_cli

cases=$WORK/cases
if [ ! -e "$cases/complete" ]; then
    check "make the full-size cases" env ORT_DISABLE_TELEMETRY=1 python3 "$SHARED/bench/make_cases.py" "$cases" || exit
    touch "$cases/complete"
fi
for isa in $(isas); do
    for threads in 1 2; do
        suite "$isa, $threads thread(s)" "$CLI" test "$SHARED/models" "$cases" --isa "$isa" --threads $threads
    done
done
suite "unoptimised" "$CLI" test "$SHARED/models" --no-optimize
