# The Cortex-M4F images, run in QEMU.
export OUT=$WORK

# fits MODEL FLASH RAM: runs the compiled image. Flash is counted beyond the model, and RAM with the stack.
fits() {
    local output text data bss stack
    output=$(examples/cortex_m/run compiled "$1") || { echo "$output"; return 1; }
    read -r text data bss _ < <(arm-none-eabi-size "$OUT/compiled.elf" | tail -n 1)
    stack=$(sed -n 's/^stack bytes: //p' <<<"$output")
    local flash=$((text + data - $(stat -c %s "$1"))) ram=$((data + bss + stack))
    echo "flash: $flash bytes, RAM: $ram bytes"
    [ $flash -le "$2" ] && [ $ram -le "$3" ]
}

has_no_allocator() {
    local symbols
    symbols=$(arm-none-eabi-nm "$OUT/compiled.elf") && ! grep -E 'malloc|sbrk|_Zn[wa]|_Zd[la]' <<<"$symbols"
}

check "digits in 12 KB of flash and 12 KB of RAM" fits examples/digits/digits.onnx 12288 12288
check "it links no allocator" has_no_allocator
check "model parsed on the board" prints "This is a 7." examples/cortex_m/run loaded

need_shared
check "mnist_sm in 12 KB of flash and 8 KB of RAM" fits "$SHARED/models/mnist_sm/model.onnx" 12288 8192
check "it links no allocator" has_no_allocator
