# StaticExecutor with both compilers: models that must not compile, real models, and each operator.
checks=tests/compile_time
for compiler in g++ clang++-19; do
    suite "refusals, $compiler" $checks/check_refusals.sh $compiler
done

need_shared
need_cli
for compiler in g++ clang++-19; do
    suite "real models, $compiler" python3 $checks/check_models.py "$SHARED/models" --compiler $compiler \
        --level 1 --work "$WORK/$compiler"
done
# One compiler takes each weight policy.
suite "each operator, g++" python3 $checks/check_operators.py "$SHARED/conformance/node" --in-place \
    --work "$WORK/operators-g++"
suite "each operator, clang++-19" python3 $checks/check_operators.py "$SHARED/conformance/node" \
    --compiler clang++-19 --work "$WORK/operators-clang"
