// The board of examples/cortex_m, for a program that has an operating system.
#include <cstdio>

#include "../../examples/cortex_m/board.hpp"

void board::print(const char* text) {
    std::fputs(text, stdout);
}

void board::print(std::size_t number) {
    std::printf("%zu", number);
}

int main() {
    return firmware_main();
}
