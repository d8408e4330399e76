// The memory of a compiled model, and where its inputs and outputs lie.
#pragma once

#include "onnxlite/exec/static/computed.hpp"

namespace onnxlite::detail {

/// A list of calls, which are made in order. Clang limits the length of a fold expression, and not that of a list.
using InOrder = bool[];

template <class Compiler>
class StaticMemory {
    using Base = StaticAddress::Base;

public:
    static constexpr const auto& tables = static_image<Compiler>.tables;

    StaticMemory() {
        for (size_t port = 0; port < homes.size(); ++port) {
            roots_[port] = bytes_ + homes[port].offset;
        }
    }

    StaticMemory(const StaticMemory&) = delete;
    StaticMemory& operator=(const StaticMemory&) = delete;

    /// Where a slot lies, at no more cost than one addition.
    template <int Slot>
    ONNXLITE_ALWAYS_INLINE void* data() const {
        constexpr StaticAddress address = tables.addresses[Slot];
        if constexpr (address.base == Base::None) {
            return nullptr;
        } else if constexpr (address.base == Base::Pointer) {
            return static_cast<std::byte*>(const_cast<void*>(address.pointer)) + address.offset;
        } else if constexpr (address.base == Base::Pool) {
            return const_cast<unsigned char*>(pool.data()) + address.offset;
        } else if constexpr (address.base == Base::Computed) {
            constexpr const void* words = computed_words<Compiler, address.root>.items;
            return static_cast<std::byte*>(const_cast<void*>(words)) + address.offset;
        } else if constexpr (address.base == Base::Bound) {
            return roots_[address.root] + address.offset;
        } else {
            return bytes_ + (address.base == Base::Arena ? tables.storage_bytes : 0) + address.offset;
        }
    }

    /// The same for an address from a table.
    void* resolve(const StaticAddress& address) const {
        switch (address.base) {
            case Base::Pointer:
                return static_cast<std::byte*>(const_cast<void*>(address.pointer)) + address.offset;
            case Base::Pool:
                return const_cast<unsigned char*>(pool.data()) + address.offset;
            case Base::Arena:
                return bytes_ + tables.storage_bytes + address.offset;
            case Base::Storage:
                return bytes_ + address.offset;
            case Base::Bound:
                return roots_.data()[address.root] + address.offset;
            default:
                return nullptr;
        }
    }

    std::byte* storage(size_t offset) const { return bytes_ + offset; }
    std::byte* root(int index) const { return roots_.data()[index]; }

    /// The inputs, and then the outputs.
    std::byte* port(size_t index) const { return roots_.data()[index]; }

    void bind_root(int root, const void* memory) {
        roots_.data()[root] = static_cast<std::byte*>(const_cast<void*>(memory));
    }

    void bind_input(size_t index, const void* memory) {
        bind_root(static_cast<int>(index), memory);
        place_outputs();
    }

    void bind_output(size_t index, void* memory) {
        targets_[index] = static_cast<std::byte*>(memory);
        place_outputs();
    }

    /// Follows each run.
    ONNXLITE_ALWAYS_INLINE void deliver_outputs() {
        if (has_late_outputs_) [[unlikely]] {
            copy_late_outputs();
        }
    }

    void copy_weights(bool is_after_prologue) {
        for (const StaticCopy& copy : copies) {
            if (copy.is_after_prologue == is_after_prologue) {
                copy_bytes(bytes_ + copy.to, resolve(copy.from), copy.bytes);
            }
        }
    }

private:
    struct Extent {
        size_t offset = 0;
        size_t bytes = 0;
    };

    static constexpr size_t input_count = tables.inputs.size();
    static constexpr size_t output_count = tables.outputs.size();

    /// Where each port lies until it is bound: the inputs, then the outputs, as among the roots.
    static constexpr auto homes = [] {
        std::array<Extent, input_count + output_count> list;
        for (size_t i = 0; i < list.size(); ++i) {
            const StaticPort& port = i < input_count ? tables.inputs[i] : tables.outputs[i - input_count];
            list[i] = {port.home, static_cast<size_t>(bytes_of(tables.layouts.data()[port.slot]))};
        }
        return list;
    }();

    static constexpr auto copies = tables.copies;
    alignas(16) static constexpr auto pool = tables.pool;

    bool overlaps_an_input(const void* memory, size_t bytes) const {
        const auto start = reinterpret_cast<uintptr_t>(memory);
        for (size_t port = 0; port != input_count; ++port) {
            const auto other = reinterpret_cast<uintptr_t>(roots_[port]);
            if (start < other + homes[port].bytes && other < start + bytes) {
                return true;
            }
        }
        return false;
    }

    /// An output that is bound over an input stays in the object while the steps may still read that input.
    void place_outputs() {
        has_late_outputs_ = false;
        for (size_t index = 0; index != output_count; ++index) {
            const Extent& home = homes[input_count + index];
            if (targets_[index] != nullptr) {
                const bool is_late = overlaps_an_input(targets_[index], home.bytes);
                roots_[input_count + index] = is_late ? bytes_ + home.offset : targets_[index];
                has_late_outputs_ = has_late_outputs_ || is_late;
            }
        }
    }

    ONNXLITE_NOINLINE void copy_late_outputs() {
        for (size_t index = 0; index != output_count; ++index) {
            const size_t port = input_count + index;
            if (targets_[index] != nullptr && targets_[index] != roots_[port]) {
                std::memmove(targets_[index], roots_[port], homes[port].bytes);
            }
        }
    }

    // One more byte, since an array cannot be empty.
    alignas(buffer_alignment) mutable std::byte bytes_[tables.storage_bytes + tables.arena_bytes + 1] = {};
    std::array<std::byte*, tables.root_count> roots_ = {};
    std::array<std::byte*, output_count> targets_ = {};  // Where the caller has bound each output.
    bool has_late_outputs_ = false;
};

}  // namespace onnxlite::detail
