#!/bin/sh
# install-conda-package.sh FOLDER PACKAGE: gives a package of conda-forge a folder of its own, unless it has one.
set -eu

[ ! -e "$1/installed" ] || exit 0
for installer in micromamba mamba conda; do
    if command -v $installer >/dev/null; then
        echo "Installing: $2"
        rm -rf "$1"
        $installer create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "$2" >/dev/null
        touch "$1/installed"
        exit 0
    fi
done
echo "$2 comes from conda-forge: install micromamba, mamba or conda first" >&2
exit 1
