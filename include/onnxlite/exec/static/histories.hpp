// The state of a compiled model that holds the last rows of a stream.
//
// A ring has room for its rows twice, and writes each new one into both halves. So the newest rows always lie side by
// side somewhere, and the input's root points there. Users see a copy, in ONNX's order.
#pragma once

#include "onnxlite/exec/history_order.hpp"
#include "onnxlite/exec/static/memory.hpp"

namespace onnxlite::detail {

/// `stride` is the distance between the outer rows of `recent`, and `bytes` of each are filled.
ONNXLITE_ALWAYS_INLINE void shift_in(const History& history, std::byte* state, const std::byte* recent, size_t stride,
                                     size_t bytes) {
    const size_t size = history.length * history.row_bytes;
    const size_t taken = bytes < size ? bytes : size;
    for (size_t outer = 0; outer < history.outer; ++outer) {
        std::memmove(state + outer * size, state + outer * size + taken, size - taken);
        std::memcpy(state + (outer + 1) * size - taken, recent + outer * stride + bytes - taken, taken);
    }
}

/// Returns where the rows start now. `at` is where they did. With `NeverWraps`, the ring is a multiple of every block.
template <bool NeverWraps>
ONNXLITE_ALWAYS_INLINE size_t append_to_ring(std::byte* ring, size_t size, size_t at, const std::byte* recent,
                                             size_t bytes) {
    if (bytes >= size) {
        std::memcpy(ring, recent + bytes - size, size);
        return 0;
    }
    const size_t first = NeverWraps || bytes < size - at ? bytes : size - at;
    std::memcpy(ring + at, recent, first);
    std::memcpy(ring + size + at, recent, first);
    if (first < bytes) {
        std::memcpy(ring, recent + first, bytes - first);
        std::memcpy(ring + size, recent + first, bytes - first);
    }
    return at + bytes < size ? at + bytes : at + bytes - size;
}

template <class Compiler>
class StaticHistories {
    using Memory = StaticMemory<Compiler>;

    static constexpr const auto& tables = static_image<Compiler>.tables;
    static constexpr auto list = tables.histories;

public:
    ONNXLITE_ALWAYS_INLINE void before_run(Memory& memory) {
        if (!list.empty() && is_watched_) [[unlikely]] {
            take_shown(memory);
        }
    }

    ONNXLITE_ALWAYS_INLINE void after_run(Memory& memory, size_t frames) {
        append_each(memory, frames, std::make_index_sequence<list.size()>{});
        if (!list.empty() && is_watched_) [[unlikely]] {
            deliver(memory);
        }
    }

    void reset(Memory& memory) {
        for (const StaticHistory& item : list) {
            std::memset(memory.storage(item.shown), 0, item.history.bytes());
            take(memory, item);
        }
    }

    /// The user may read or write the copy at any time from now on, so every run goes through it.
    void show_always(const Memory& memory, size_t index) {
        show(memory, index);
        users_[index].is_shown = true;
        is_watched_ = true;
    }

    /// Brings the copy up to date.
    void show(const Memory& memory, size_t index) const {
        if (!users_[index].is_shown) {
            give(memory, list[index]);
        }
    }

    /// The copy has been written.
    static void take(Memory& memory, size_t index) { take(memory, list[index]); }

    void bind_output(size_t index, void* target) {
        users_[index].target = target;
        is_watched_ = true;
    }

private:
    struct User {
        void* target = nullptr;
        bool is_shown = false;
    };

    static void take(Memory& memory, const StaticHistory& item) {
        if (item.history.kind == History::Kind::Ring) {
            copy_history(item.history, HistoryOrder::Ring, memory.storage(item.home), memory.storage(item.shown));
            memory.bind_root(item.root, memory.storage(item.home));
        }
    }

    static void give(const Memory& memory, const StaticHistory& item) {
        if (item.history.kind == History::Kind::Ring) {
            copy_history(item.history, HistoryOrder::Onnx, memory.storage(item.shown), memory.root(item.root));
        }
    }

    ONNXLITE_NOINLINE void take_shown(Memory& memory) const {
        for (size_t index = 0; index != list.size(); ++index) {
            if (users_[index].is_shown) {
                take(memory, list[index]);
            }
        }
    }

    ONNXLITE_NOINLINE void deliver(const Memory& memory) const {
        for (size_t index = 0; index != list.size(); ++index) {
            if (users_[index].is_shown || users_[index].target != nullptr) {
                give(memory, list[index]);
            }
            if (users_[index].target != nullptr) {
                std::memcpy(users_[index].target, memory.storage(list[index].shown), list[index].history.bytes());
            }
        }
    }

    template <size_t... Indices>
    ONNXLITE_ALWAYS_INLINE static void append_each([[maybe_unused]] Memory& memory, [[maybe_unused]] size_t frames,
                                                   std::index_sequence<Indices...>) {
        static_cast<void>(InOrder{true, (append<tables.histories[Indices]>(memory, frames), true)...});
    }

    template <StaticHistory Item>
    ONNXLITE_ALWAYS_INLINE static void append(Memory& memory, size_t frames) {
        constexpr History history = Item.history;
        constexpr size_t most = static_cast<size_t>(bytes_of(tables.layouts[Item.recent])) / history.outer;
        const size_t bytes = history.is_timed ? most * frames / tables.max_frames : most;
        const auto* recent = static_cast<const std::byte*>(memory.template data<Item.recent>());
        std::byte* home = memory.storage(Item.home);
        if constexpr (history.kind == History::Kind::Shifted) {
            shift_in(history, home, recent, most, bytes);
        } else {
            constexpr bool never_wraps = !history.is_timed && history.bytes() % most == 0;
            const auto at = static_cast<size_t>(memory.root(Item.root) - home);
            memory.bind_root(Item.root, home + append_to_ring<never_wraps>(home, history.bytes(), at, recent, bytes));
        }
    }

    std::array<User, list.size()> users_ = {};
    bool is_watched_ = false;
};

}  // namespace onnxlite::detail
