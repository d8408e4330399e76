# What the stages of .ci/run are written with. A stage runs at the top of the checkout, on one core, and keeps its
# files in $WORK.

SHARED=../shared
CLI=build/onnxlite
WARNINGS=(-Wall -Wextra -Wpedantic -Werror)
export PATH=$CI_DIR/venv/bin:$PATH

# record PASSED FAILED NAME
record() {
    echo "$1 $2" >>"$COUNTS"
    if [ "$2" = 0 ]; then
        echo "  ok    $3"
    else
        echo "  FAIL  $3"
        tail -n 60 "$WORK/output" | cut -c1-400 | sed 's/^/        /'
    fi
}

# check NAME COMMAND... counts as one test, and shows the output only if it fails.
check() {
    local start=$SECONDS failed=0
    "${@:2}" >"$WORK/output" 2>&1 || failed=1
    record $((1 - failed)) $failed "$1 ($((SECONDS - start)) s)"
    return $failed
}

# suite NAME COMMAND... takes its counts from a last line `N passed, N failed`. A crash counts as a failure.
suite() {
    local start=$SECONDS status=0 passed=0 failed=1
    "${@:2}" >"$WORK/output" 2>&1 || status=$?
    if [[ $(tail -n 1 "$WORK/output" | tr -d '\r') =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
        passed=${BASH_REMATCH[1]}
        failed=${BASH_REMATCH[2]}
    fi
    if [ "$failed" = 0 ] && { [ "$status" != 0 ] || [ "$passed" = 0 ]; }; then
        failed=1
    fi
    record "$passed" "$failed" "$1: $passed passed ($((SECONDS - start)) s)"
}

# prints TEXT COMMAND... succeeds if the command does, and its output holds the text.
prints() {
    local output status=0
    output=$("${@:2}" 2>&1) || status=$?
    echo "$output"
    [ "$status" = 0 ] && [[ $output == *"$1"* ]]
}

note() {
    echo "  note  $*"
}

# Ends the stage if the suites that live beside the checkout are absent.
need_shared() {
    [ -d "$SHARED" ] || { note "skipped: there is no $SHARED"; exit 0; }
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
        echo "#include \"$PWD/$source\""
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
    fi
    echo "$name ($((SECONDS - start)) s)"$'\n'"$(cat "$log")"
}
