#!/usr/bin/env bash
# wheel.sh sdist|git [FOLDER]: builds the wheel by that route outside the checkout, installs it in a new environment
# and runs a model. FOLDER receives the wheel. Run tests/run first: ccache then has all but the module itself.
KEEP=${2:+$(realpath -m "$2")}
source "$(dirname "$0")/../packaging/common.sh"
PYTHON=$CHECKOUT/build-ci/venv/bin/python

copy_library source
cp -r "$CHECKOUT"/{pyproject.toml,README.md,docs,.gitignore} source
if [ "$1" = sdist ]; then
    "$PYTHON" -m build --sdist --no-isolation --outdir . source >sdist.log
    rm -r source
    from=$PWD/onnxlite-$VERSION.tar.gz
else
    git -C source init --quiet
    git -C source add .
    git -C source -c user.name=test -c user.email=test@example.com commit --quiet --message "The package"
    from=git+file://$PWD/source
fi

# ccache serves the same compiler, by the same name, with the same flags and the same paths from the build's folder.
settings=(--config-settings=build-dir=build)
for name in CMAKE_CXX_COMPILER ONNXLITE_WERROR; do
    value=$(sed -n "s/^$name:[A-Z]*=//p" "$CHECKOUT/build/CMakeCache.txt")
    settings+=("--config-settings=cmake.define.$name=$value")
done
mkdir temporary
TMPDIR=$PWD/temporary "$PYTHON" -m pip wheel --quiet --disable-pip-version-check --no-cache-dir --no-deps \
    --no-build-isolation --check-build-dependencies "${settings[@]}" "$from"
[ "$(stat -c %s onnxlite-"$VERSION"-*.whl)" -lt 5000000 ]

"$PYTHON" -m venv --without-pip user
"$PYTHON" -m pip --python user/bin/python install --quiet --disable-pip-version-check --no-compile onnxlite-*.whl
[ "$(cd user/lib/*/site-packages && echo *.dist-info | sed 's/-[^ ]*//g')" = "numpy onnxlite" ]
grep -q Copyright user/lib/*/site-packages/_onnxlite/licenses/nanobind/LICENSE
sees_a_seven user/bin/python "$CHECKOUT/tests/python/first_run.py" "$CHECKOUT/examples/digits/digits.onnx"

if [ -n "$KEEP" ]; then
    mkdir -p "$KEEP"
    rm -f "$KEEP"/onnxlite-*.whl
    cp onnxlite-*.whl "$KEEP"
fi
