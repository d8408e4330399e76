// How a kernel uses an extension of NEON that the user's flags do not enable, once the processor is known to have it.
//
// Such code stands between ONNXLITE_TARGET_NEON_WITH("extension") and ONNXLITE_TARGET_POP, and writes each of the
// extension's instructions as ONNXLITE_NEON_ACCUMULATE(intrinsic, opcode, sum, a, b), which means
// `sum = intrinsic(sum, a, b)`. `opcode` is the instruction's encoding with all three registers 0.
//
// A loop that keeps its own order (neon_lanes.hpp) needs no target: it writes volatile statements whose text is
// ONNXLITE_NEON_INSTRUCTION("opcode"), with the three registers as their first operands.
#pragma once

#include "onnxlite/platform/target.hpp"

// The loop gives each register's name its number. It stands in every statement, because -flto may part a function
// from anything else in its file.
#define ONNXLITE_NEON_INSTRUCTION(opcode)                                                            \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
    ".set .Lonnxlite_v\\n, \\n\n"                                                                    \
    ".endr\n"                                                                                        \
    ".inst " opcode " | .Lonnxlite_%0 | (.Lonnxlite_%1 << 5) | (.Lonnxlite_%2 << 16)"

#if defined(__clang__) && __clang_major__ >= 16

#define ONNXLITE_TARGET_NEON_WITH(extension) ONNXLITE_TARGET_PUSH(extension)
#define ONNXLITE_NEON_ACCUMULATE(intrinsic, opcode, sum, a, b) (sum) = intrinsic(sum, a, b)

#else

// g++ 12 and its assembler offer these instructions only under `arch=armv8.2-a`. That replaces the user's -march or
// -mcpu, and nothing compiled with a feature that it drops can then be inlined. Older clangs do not declare the
// intrinsics. So the target stays as it is, and the instruction is written as a number.
#ifdef __clang__
#define ONNXLITE_TARGET_NEON_WITH(extension) ONNXLITE_TARGET_PUSH("neon")
#else
#define ONNXLITE_TARGET_NEON_WITH(extension) ONNXLITE_PRAGMA(GCC push_options)
#endif

#define ONNXLITE_NEON_ACCUMULATE(intrinsic, opcode, sum, a, b) \
    __asm__ __inline__(ONNXLITE_NEON_INSTRUCTION(#opcode) : "+w"(sum) : "w"(a), "w"(b))

#endif
