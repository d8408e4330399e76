# The README's first command, word for word; then the same program from the single header with clang.
classifies_all() {
    for digit in {0..9}; do
        prints "This is a $digit " "$1" "$digit" || return
    done
}

command=$(grep -m1 -E '^ *(c|g)\+\+ .*examples/digits/main\.cpp' README.md)
check "the README has the command" test -n "$command" || exit
check "the README has the test command" grep -q 'tests/run' README.md
check "$command" prints "This is a " bash -c "$command" && check "every digit" classifies_all ./digits

check "single header, clang" clang++-19 -std=c++20 -O1 "${WARNINGS[@]}" -Isingle_include examples/digits/main.cpp \
    -o "$WORK/digits" && check "every digit" classifies_all "$WORK/digits"

check "three ways to compile the model in" prints "All three agree." build/examples/digits/digits-three-ways
