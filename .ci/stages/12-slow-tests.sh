# Every Python test that neither tests/run nor another stage runs: real models, random cases, and the toolkit.
mapfile -t elsewhere < <(sed -nE 's|^python_tests "[^"]*" (tests/[^ ]*).*|--ignore=\1|p' .ci/stages/*.sh)
python_tests "marked slow" -m slow "${elsewhere[@]}"
