#!/usr/bin/env bash
# check_refusals.sh COMPILER: each model of refused_models.cpp fails to compile, and the first lines say why.
set -u
here=$(dirname "$0")
source=$here/refused_models.cpp
passed=0
failed=0

build() {
    "$1" -std=c++20 -fno-exceptions -fno-rtti -fsyntax-only \
        -I"$here/../../include" -DREFUSED="$2" "$source" 2>&1
}

is_explained() {
    local first_lines word
    first_lines=$(grep -v -e 'included from' -e '^ *from ' <<<"$1" | head -n 2)
    for word in $2; do
        grep -qF -- "$word" <<<"$first_lines" || return 1
    done
}

while read -r number words; do
    if ! output=$(build "$1" "$number") && is_explained "$output" "$words"; then
        passed=$((passed + 1))
    else
        echo "FAIL model $number: expected a refusal with: $words"
        head -n 12 <<<"$output"
        failed=$((failed + 1))
    fi
done < <(sed -n 's|.*REFUSED == \([0-9]*\) *// expect: |\1 |p' "$source")

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
