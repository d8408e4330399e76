// Start-up code and semihosting for a Cortex-M.
#include "board.hpp"

#include <cstdint>
#include <cstring>

// From board.ld.
extern "C" char data_begin[], data_end[], data_image[], bss_begin[], bss_end[], stack_begin[], stack_end[];
extern "C" void (*const constructors_begin[])();
extern "C" void (*const constructors_end[])();

namespace {

constexpr char unused_stack = 0x5a;

void semihost([[maybe_unused]] std::uint32_t operation, [[maybe_unused]] const void* argument) {
#ifdef __arm__
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
#endif
}

[[noreturn]] void stop(int status) {
    constexpr std::uint32_t exit_extended = 0x20;
    constexpr std::uint32_t application_exit = 0x20026;
    const std::uint32_t reason[] = {application_exit, static_cast<std::uint32_t>(status)};
    while (true) {
        semihost(exit_extended, reason);
    }
}

void enable_floating_point() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
    auto* coprocessor_access = reinterpret_cast<volatile std::uint32_t*>(0xe000ed88);
    *coprocessor_access = *coprocessor_access | 0xfU << 20;
    __asm__ volatile("dsb\n isb" : : : "memory");
#endif
}

std::size_t bytes_between(const void* begin, const void* end) {
    return reinterpret_cast<std::uintptr_t>(end) - reinterpret_cast<std::uintptr_t>(begin);
}

/// Apart from the reset handler, so that nothing uses floating point before it is switched on.
[[noreturn]] __attribute__((noinline)) void start() {
    constexpr std::size_t in_use = 256;
    std::memcpy(data_begin, data_image, bytes_between(data_begin, data_end));
    std::memset(bss_begin, 0, bytes_between(bss_begin, bss_end));
    std::memset(stack_begin, unused_stack, bytes_between(stack_begin, stack_end) - in_use);
    for (std::size_t i = 0; i < bytes_between(constructors_begin, constructors_end) / sizeof(void*); ++i) {
        constructors_begin[i]();
    }
    const int status = firmware_main();
    const char* deepest = stack_begin;
    while (*deepest == unused_stack) {
        ++deepest;
    }
    board::print("stack bytes: ");
    board::print(bytes_between(deepest, stack_end));
    board::print("\n");
    stop(status);
}

[[noreturn]] void on_fault() {
    board::print("the processor faulted\n");
    stop(1);
}

}  // namespace

extern "C" [[noreturn]] void on_reset() {
    enable_floating_point();
    start();
}

/// Reset, the non-maskable interrupt and the hard fault. The linker puts the stack pointer in front.
__attribute__((section(".vectors"), used)) void (*const vectors[])() = {on_reset, on_fault, on_fault};

void board::print(const char* text) {
    constexpr std::uint32_t write_text = 4;
    semihost(write_text, text);
}

void board::print(std::size_t number) {
    char digits[24] = {};
    char* first = digits + sizeof digits - 1;
    do {
        *--first = static_cast<char>('0' + number % 10);
        number /= 10;
    } while (number != 0);
    print(first);
}
