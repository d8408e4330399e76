# The kernel tests on NEON, under an emulator.
unity "$WORK/kernels.cpp" tests/kernels/*_test.cpp
check "compile the test runner" compile aarch64-linux-gnu-g++ -O0 -c tests/support/main.cpp -o "$WORK/main.o" || exit
check "compile" compile aarch64-linux-gnu-g++ -O2 -c "$WORK/kernels.cpp" -o "$WORK/kernels.o" || exit
check "link" aarch64-linux-gnu-g++ -static -pthread "$WORK/main.o" "$WORK/kernels.o" -o "$WORK/kernels" || exit
check "kernel tests" qemu-aarch64 "$WORK/kernels"
# QEMU has no Cortex-A55, but an A76 that gives the other's ID has the same extensions.
for processor in cortex-a53 cortex-a76 cortex-a76,midr=0x412fd050; do
    check "NEON's own loops on $processor" qemu-aarch64 -cpu "$processor" "$WORK/kernels" "[neon]"
done
