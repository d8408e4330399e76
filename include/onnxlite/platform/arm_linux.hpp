// What Linux tells of an AArch64 processor.
#pragma once

#include "onnxlite/platform/target.hpp"

#if ONNXLITE_ARM64 && defined(__linux__)

#include <cstdio>
#include <cstdlib>
#include <string>

namespace onnxlite::detail {

/// Declared here, because <sys/auxv.h> brings the thousands of macros of <elf.h>.
unsigned long read_auxiliary_vector(unsigned long type) __asm__("getauxval");

/// By the maker and the part number in a core's main ID register.
constexpr bool is_cortex_a55(uint64_t id) {
    return (id & 0xFF00FFF0) == 0x4100D050;
}

/// Whether a core that Linux lists is no Cortex-A55. The list ends at the first that is offline.
inline bool lists_other_than_cortex_a55() {
    for (int core = 0;; ++core) {
        const std::string path = "/sys/devices/system/cpu/cpu" + std::to_string(core) + "/regs/identification/midr_el1";
        std::FILE* file = std::fopen(path.c_str(), "re");
        if (file == nullptr) {
            return false;
        }
        char text[32];
        const bool is_read = std::fgets(text, sizeof text, file) != nullptr;
        static_cast<void>(std::fclose(file));
        if (is_read && !is_cortex_a55(std::strtoull(text, nullptr, 16))) {
            return true;
        }
    }
}

/// Only where HWCAP_CPUID lets a program read the register. No file is opened unless this core is one.
inline bool has_only_cortex_a55() {
    uint64_t id = 0;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    return is_cortex_a55(id) && !lists_other_than_cortex_a55();
}

}  // namespace onnxlite::detail

#endif
