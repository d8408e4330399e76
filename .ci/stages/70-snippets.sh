# The C++ in the README and the docs must compile.
rm -rf "$WORK/snippets"
check "extract" scripts/extract_snippets.py "$WORK/snippets" README.md docs/*.md || exit
check "embed" "$CLI" embed examples/digits/digits.onnx --name digits -o "$WORK/snippets/digits.hpp"
# With ONNXLITE_COMPILED the compiler reads only declarations, unless a snippet names operators.
for file in "$WORK"/snippets/*.cpp; do
    check "${file##*/}" g++ -std=c++20 -fsyntax-only "${WARNINGS[@]}" -Wno-unused -Iinclude -DONNXLITE_COMPILED "$file"
done
