// What is left of a model once the compiler has planned it: flat tables, with every address settled.
#pragma once

#include <array>

#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

struct StaticAddress {
    enum class Base : uint8_t {
        None,
        Pointer,   ///< The model's bytes or the user's array.
        Pool,      ///< Constants that the compiler has written out, aligned.
        Computed,  ///< The result of a formula, whose number is in `root`.
        Arena,
        Storage,  ///< Prepared weights, and the homes of the ports.
        Bound,    ///< After a root: a pointer to a port, or to an input or a capture of a subgraph.
    };

    const void* pointer = nullptr;
    size_t offset = 0;
    uint16_t root = 0;
    Base base = Base::None;
};

struct TextRange {
    size_t begin = 0;
    size_t size = 0;
};

struct StaticStep {
    int op = 0;       ///< Its position in the operator set.
    int kernel = 0;   ///< Its position in the operator's `Kernels`.
    int ordinal = 0;  ///< Among the steps of that operator.
    int first_operand = 0;
    int operands = 0;  ///< The inputs, the outputs and the captures.
    int inputs = 0;
    int outputs = 0;
    int scratch = 0;
    int first_subgraph = 0;  ///< A block; a step's subgraphs follow one another.
    bool flushes_denormals = false;
    bool is_fixed = false;  ///< Its operator has `run_fixed`.
    TextRange label = {};   ///< Names the node, if the step can fail.
};

struct StaticBlock {
    int first_step = 0;
    int end_step = 0;
    int first_root = 0;
    int inputs = 0;
    int first_output = 0;   ///< In the operands: slots.
    int first_capture = 0;  ///< In the operands: for each capture, its position among those of the outer step.
    int captures = 0;
};

/// The constructor makes these: of unaligned weights before the prologue, and of its results after.
struct StaticCopy {
    StaticAddress from;
    size_t to = 0;  ///< In the storage.
    size_t bytes = 0;
    bool is_after_prologue = false;
    int weight = none;  ///< The graph's constant, if it is replaceable.
};

/// Follows each run: to an output that no step writes, and then from an output to the input that it is tied to.
struct StaticMove {
    int from = 0;  ///< Slots.
    int to = 0;
    size_t bytes = 0;
    bool is_state = false;
};

/// The first roots are those of the inputs, and then of the outputs.
struct StaticPort {
    TextRange name;
    int slot = 0;
    size_t home = 0;  ///< In the storage: where it lies until it is bound.
    bool is_state = false;
    int history = none;
};

struct StaticHistory {
    History history;
    int root = 0;      ///< Of its input.
    int recent = 0;    ///< The slot of a run's new rows.
    size_t home = 0;   ///< In the storage: the rows that steps read,
    size_t shown = 0;  ///< and those that users see.
};

/// Where the compiler finds an operand of a formula.
struct StaticSource {
    enum class Kind : uint8_t { Absent, File, Decoded, Computed };

    Kind kind = Kind::Absent;
    const char* file = nullptr;
    size_t offset = 0;  ///< From there, in the decoded constants, or in the result of `formula`.
    size_t formula = 0;
};

struct StaticFormula {
    Formula formula;
    size_t bytes = 0;
    StaticSource sources[Formula::most_operands] = {};
};

/// `List<T, I>` is a growing vector while the tables are made, and an array in what is kept.
template <template <class, size_t> class List>
struct StaticTables {
    List<StaticAddress, 0> addresses = {};
    List<Layout, 1> layouts = {};
    List<int, 2> operands = {};
    List<StaticStep, 3> steps = {};
    List<StaticBlock, 4> blocks = {};  ///< Numbered as in a Graph: the main block, the prologue, then subgraphs.
    List<StaticCopy, 5> copies = {};
    List<StaticPort, 6> inputs = {};
    List<StaticPort, 7> outputs = {};
    List<unsigned char, 8> pool = {};
    List<char, 9> text = {};
    List<StaticMove, 10> moves = {};
    List<StaticHistory, 11> histories = {};
    List<StaticFormula, 12> formulas = {};
    List<char, 13> decoded = {};  ///< Operands of formulas that no file holds as they are.
    size_t arena_bytes = 0;
    size_t storage_bytes = 0;
    size_t root_count = 0;
    size_t max_frames = 1;

    static constexpr size_t list_count = 14;

    constexpr void take_totals(const auto& other) {
        arena_bytes = other.arena_bytes;
        storage_bytes = other.storage_bytes;
        root_count = other.root_count;
        max_frames = other.max_frames;
    }

    /// Calls `visit(mine, theirs)` for each list.
    constexpr void pair_with(const auto& other, const auto& visit) {
        visit(addresses, other.addresses);
        visit(layouts, other.layouts);
        visit(operands, other.operands);
        visit(steps, other.steps);
        visit(blocks, other.blocks);
        visit(copies, other.copies);
        visit(inputs, other.inputs);
        visit(outputs, other.outputs);
        visit(pool, other.pool);
        visit(text, other.text);
        visit(moves, other.moves);
        visit(histories, other.histories);
        visit(formulas, other.formulas);
        visit(decoded, other.decoded);
    }
};

template <class T, size_t>
using GrowingList = Vector<T>;

using GrowingTables = StaticTables<GrowingList>;

}  // namespace onnxlite::detail
