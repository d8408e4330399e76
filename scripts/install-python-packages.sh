#!/bin/sh
# install-python-packages.sh FOLDER REQUIREMENTS: makes a Python environment with those packages, unless it has them.
set -eu

! cmp -s "$2" "$1/requirements.txt" || exit 0
python3 -c 'import ensurepip' 2>/dev/null || "$(dirname "$0")/install-packages.sh" python3-venv
echo "Installing: the Python packages of $2"
python3 -m venv "$1"
"$1/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$2"
cp "$2" "$1/requirements.txt"
