// Carries the linker's tables out of the evaluation that made them, before their sizes are known to the type system.
// Its arrays are far too large, which costs nothing: compilers store only the elements that have been written.
#pragma once

#include "onnxlite/exec/static/linker.hpp"
#include "onnxlite/exec/static/needed_ops.hpp"

namespace onnxlite::detail {

template <class T, size_t Capacity>
struct DraftList {
    /// So that no item is constructed before it is needed.
    union Cell {
        char unused;
        T item;
    };

    static constexpr size_t capacity = Capacity;

    Cell cells[Capacity];
};

/// Bytes and characters get more room than other items.
template <class T, size_t>
using DraftTable = DraftList<T, size_t{1} << (sizeof(T) == 1 ? 18 : 14)>;

/// For an operator whose steps cannot be kept here.
template <size_t Op, class Operator>
struct DraftParams {
    constexpr bool keep(const StaticLinker& linker) const { return linker.steps_of(Op) == 0; }
};

template <size_t Op, Runs Operator>
    requires std::is_trivially_copyable_v<typename Operator::Params>
struct DraftParams<Op, Operator> {
    using Params = typename Operator::Params;
    using List = DraftList<Params, 1024>;

    List list;

    constexpr bool keep(const StaticLinker& linker) {
        const auto count = static_cast<size_t>(linker.steps_of(Op));
        for (size_t index = 0, kept = 0; kept < count && count <= List::capacity; ++index) {
            if (static_cast<size_t>(linker.tables().steps[index].op) == Op) {
                list.cells[kept++] = {.item = static_cast<const BoxOf<Params>*>(linker.params()[index])->value};
            }
        }
        return count <= List::capacity;
    }
};

template <class Compiler, class Ops = typename Compiler::Ops,
          class Indices = std::make_index_sequence<Compiler::Definitions::size>>
struct StaticDraft;

template <class Compiler, class... Ops, size_t... Indices>
struct StaticDraft<Compiler, OpSet<Ops...>, std::index_sequence<Indices...>> : DraftParams<Indices, Ops>... {
    typename Compiler::Sizes sizes = {};
    bool is_whole = false;  ///< All has found room.
    StaticTables<DraftTable> tables = {};

    static constexpr StaticDraft from(const StaticLinker& linker, const typename Compiler::Sizes& sizes) {
        StaticDraft draft = {};
        draft.sizes = sizes;
        draft.is_whole = true;
        for (const bool has_room : {draft.DraftParams<Indices, Ops>::keep(linker)...}) {
            draft.is_whole = draft.is_whole && has_room;
        }
        draft.tables.pair_with(linker.tables(), [&](auto& room, const auto& list) {
            draft.is_whole = draft.is_whole && list.size() <= room.capacity;
            const auto* items = list.data();
            for (size_t i = 0, count = draft.is_whole ? list.size() : 0; i < count; ++i) {
                room.cells[i] = {.item = items[i]};
            }
        });
        draft.tables.take_totals(linker.tables());
        return draft;
    }
};

}  // namespace onnxlite::detail
