// A plugin for qemu-aarch64 that counts the instructions of each function, from one call of getppid to the next.
// The program must have one thread.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>

// Debian ships QEMU without its header. This is version 1 of the interface, which QEMU 6.0 to 8.2 have.
extern "C" {
struct Block;
struct Instruction;
using OnSystemCall = void (*)(uint64_t plugin, unsigned processor, int64_t number, uint64_t, uint64_t, uint64_t,
                              uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*on_translation)(uint64_t plugin, Block* block));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, OnSystemCall on_system_call);
void qemu_plugin_register_vcpu_tb_exec_inline(Block* block, int operation, void* counter, uint64_t amount);
size_t qemu_plugin_tb_n_insns(const Block* block);
Instruction* qemu_plugin_tb_get_insn(const Block* block, size_t index);
const char* qemu_plugin_insn_symbol(const Instruction* instruction);

int qemu_plugin_version = 1;
}

namespace {

std::map<std::string, uint64_t>& counts() {
    static std::map<std::string, uint64_t> by_function;
    return by_function;
}

/// A block ends at its first branch, so all of it runs whenever it is entered.
void on_translation(uint64_t /*plugin*/, Block* block) {
    constexpr int add = 0;
    const char* function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    qemu_plugin_register_vcpu_tb_exec_inline(block, add, &counts()[function != nullptr ? function : "?"],
                                             qemu_plugin_tb_n_insns(block));
}

template <class... Arguments>
void on_system_call(uint64_t /*plugin*/, unsigned /*processor*/, int64_t number, Arguments... /*arguments*/) {
    constexpr int64_t getppid_number = 173;
    static bool has_started = false;
    if (number != getppid_number) {
        return;
    }
    for (auto& [function, count] : counts()) {
        if (has_started && count > 0) {
            std::printf("%s %s\n", function.c_str(), std::to_string(count).c_str());
        }
        count = 0;
    }
    has_started = std::fflush(stdout) == 0;
}

}  // namespace

extern "C" int qemu_plugin_install(uint64_t plugin, const void* /*about*/, int /*count*/, char** /*arguments*/) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    return 0;
}
