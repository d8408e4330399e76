# What the stages of .ci/run are written with. A stage runs at the top of the checkout, on one core, and keeps its
# files in $WORK.

SHARED=../shared
CLI=build/onnxlite
WARNINGS=(-Wall -Wextra -Wpedantic -Werror)
export PATH=$PWD/build-ci/venv/bin:$PATH
# Without absolute paths in what it hashes, ccache serves a clone in another folder too.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# record PASSED FAILED NAME [SKIPPED [KNOWN-FAILURES]]
record() {
    echo "$1 $2 ${4:-0} ${5:-0}" >>"$COUNTS"
    if [ "$2" != 0 ]; then
        echo "  FAIL  $3"
        tail -n 60 "$WORK/output" | cut -c1-400 | sed 's/^/        /'
    elif [ "$1" = 0 ]; then
        echo "  skip  $3"
    else
        echo "  ok    $3"
    fi
}

# record_run NAME STATUS PASSED FAILED [SKIPPED [KNOWN-FAILURES]]. A crash, or a run of no test, counts as a failure.
record_run() {
    local failed=$4 skipped=${5:-0}
    if [ "$failed" = 0 ] && { [ "$2" != 0 ] || [ $(($3 + skipped)) = 0 ]; }; then
        failed=1
    fi
    record "$3" "$failed" "$1: $(counts_text "$3" "$failed" "$skipped")" "$skipped" "${6:-0}"
}

# counts_text PASSED FAILED SKIPPED
counts_text() {
    echo "$1 passed, $2 failed$([ "$3" = 0 ] || echo ", $3 skipped")"
}

# summarize FILE... prints the last lines from what `record` wrote, and fails if any test did.
summarize() {
    local passed failed skipped known
    read -r passed failed skipped known < <(awk '{ for (i = 1; i <= 4; i++) n[i] += $i }
        END { print n[1] + 0, n[2] + 0, n[3] + 0, n[4] + 0 }' "$@")
    [ "$known" = 0 ] || echo "$known known failures, most of them listed in tests/known_failures.txt"
    counts_text "$passed" "$failed" "$skipped"
    [ "$failed" = 0 ]
}

# check NAME COMMAND... counts as one test, and shows the output only if it fails.
check() {
    local start=$SECONDS failed=0
    "${@:2}" >"$WORK/output" 2>&1 || failed=1
    record $((1 - failed)) $failed "$1 ($((SECONDS - start)) s)"
    return $failed
}

# suite NAME COMMAND... takes its counts from the last line of `onnxlite test`.
suite() {
    local start=$SECONDS status=0 counts=(0 1)
    "${@:2}" >"$WORK/output" 2>&1 || status=$?
    if [[ $(tail -n 1 "$WORK/output" | tr -d '\r') =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
        counts=("${BASH_REMATCH[@]:1}")
    fi
    record_run "$1 ($((SECONDS - start)) s)" $status "${counts[@]}"
}

# with_pytest_report NAME COMMAND... takes its counts from pytest, which the command runs once.
with_pytest_report() {
    local start=$SECONDS status=0 report=$WORK/report.xml counts=(0 1)
    rm -f "$report"
    PYTEST_ADDOPTS="--junitxml='$report' --basetemp='$WORK/pytest' -p no:cacheprovider ${PYTEST_ADDOPTS:-}" \
        "${@:2}" >"$WORK/output" 2>&1 || status=$?
    [ ! -e "$report" ] || read -ra counts < <(python3 .ci/count_results.py "$report")
    record_run "$1 ($((SECONDS - start)) s)" $status "${counts[@]}"
    sed -nE 's/^SKIPPED \[[0-9]+\] [^ ]+ /        skipped: /p' "$WORK/output" | sort -u
}

# python_tests NAME PYTEST-ARGUMENT...
python_tests() {
    with_pytest_report "$1" pytest -q "${@:2}"
}

# prints TEXT COMMAND... succeeds if the command does, and its output holds the text.
prints() {
    local output status=0
    output=$("${@:2}" 2>&1) || status=$?
    echo "$output"
    [ "$status" = 0 ] && [[ $output == *"$1"* ]]
}

# skip REASON counts as one skipped test.
skip() {
    record 0 0 "$1" 1
}

skip_the_rest() {
    skip "the rest of this stage: $1"
    exit 0
}

# Ends the stage if the suites that live beside the checkout are absent.
need_shared() {
    [ -d "$SHARED" ] || skip_the_rest "there is no $SHARED"
}

# The folder of ONNX's backend tests and the digits case, written out on the first call.
written_cases() {
    build-ci/venv/bin/python tests/support/backend_tests.py
}

need_cli() {
    [ -x "$CLI" ] || { echo "$CLI is missing: run the stage 'tests' first" >"$WORK/output"; record 0 1 "$CLI"; exit 0; }
}

# The instruction sets that this machine runs.
isas() {
    for isa in scalar sse2 avx2 avx512 neon; do
        if "$CLI" bench examples/digits/digits.onnx --seconds 0 --isa $isa >/dev/null 2>&1; then
            echo $isa
        fi
    done
}

# sources PATTERN... lists the project's files, committed or not.
sources() {
    local pattern
    for pattern in "$@"; do
        find include tests bench examples cmake scripts docs .ci -name 'build*' -type d -prune -o -name "$pattern" -print | sort
    done
}

# unity FILE SOURCE... writes a translation unit that includes the sources, so that headers are parsed once.
unity() {
    local source
    for source in "${@:2}"; do
        echo "#include \"$(realpath --relative-to="${1%/*}" "$source")\""
    done >"$1"
}

# compile COMPILER ARGUMENT... with the project's standard, folders and warnings.
compile() {
    "${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}" "$1" -std=c++20 -Iinclude -Itests -DONNXLITE_HAS_SCALAR=1 "${WARNINGS[@]}" "${@:2}"
}

# Prints a stage's lines together, when it ends.
run_stage() {
    local name=${1#*-} start=$SECONDS
    local WORK=$CI_DIR/$name COUNTS=$CI_DIR/results/$name.counts log=$CI_DIR/results/$name.log
    mkdir -p "$WORK"
    : >"$COUNTS"
    : >"$WORK/output"
    (source ".ci/stages/$1.sh") >"$log" 2>&1 </dev/null
    local status=$?
    if [ $status != 0 ] && ! grep -q FAIL "$log"; then
        record 0 1 "the stage ended with status $status" >>"$log"
    elif [ ! -s "$COUNTS" ]; then
        record 0 1 "the stage checked nothing" >>"$log"
    fi
    echo "$name ($((SECONDS - start)) s)"$'\n'"$(cat "$log")"
}
