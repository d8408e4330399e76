# The C++ in the README and the docs must compile.
rm -rf "$WORK/snippets"
check "extract" scripts/extract_snippets.py "$WORK/snippets" README.md docs/*.md || exit
check "embed" "$CLI" embed examples/digits/digits.onnx --name digits -o "$WORK/snippets/digits.hpp"
for file in "$WORK"/snippets/*.cpp; do
    # Declarations are enough for a snippet that names no operator, and far quicker.
    mode=-DONNXLITE_COMPILED
    grep -qE '^[^/]*(OpSet|ops::|Static|Schema|Builder)' "$file" && mode=-UONNXLITE_COMPILED
    check "${file##*/}" ccache g++ -std=c++20 -fsyntax-only "${WARNINGS[@]}" -Wno-unused -Iinclude "$mode" "$file"
done
