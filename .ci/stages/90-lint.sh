# The quick checks on the text of the project.
mapfile -t cpp < <(sources '*.hpp' '*.cpp' '*.inl')
check "clang-format" clang-format-19 --dry-run --Werror "${cpp[@]}"
check "ruff check" ruff check .
check "ruff format" ruff format --check .
# Folder by folder, as scripts import their neighbours and two folders may use one name.
for folder in $(sources '*.py' | grep -v '^tests/' | xargs dirname | sort -u); do
    check "mypy $folder" mypy "$folder"/*.py
done
check "layers" scripts/check_layers.py
check "the viewer's header is current" scripts/embed_page.py --check
check "the shaders' SPIR-V is current" scripts/compile_shaders.py --check
check "the single header is current" scripts/amalgamate.py --check
check "actionlint" build-tools/actionlint/bin/actionlint .github/workflows/*.yml
