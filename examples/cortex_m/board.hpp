// What the firmware needs of its board. Text goes to the debugger or the emulator, by semihosting.
#pragma once

#include <cstddef>

namespace board {

void print(const char* text);
void print(std::size_t number);

}  // namespace board

/// Each image defines it. It returns the exit status.
int firmware_main();
