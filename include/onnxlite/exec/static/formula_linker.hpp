// Where weights stay in flash: lists the formulas that steps need, and decides whether the model's bytes stay too.
#pragma once

#include "onnxlite/exec/static/image.hpp"
#include "onnxlite/plan/constant_needs.hpp"

namespace onnxlite::detail {

class FormulaLinker {
public:
    constexpr FormulaLinker(const Graph& graph, const Vector<ConstantNeed>& needs, GrowingTables& tables)
        : graph_(graph), needs_(needs), tables_(tables) {}

    /// The constant is computed, or is to be copied out of the model.
    constexpr bool takes(const ConstantNeed& need) {
        if (places_.empty()) {
            places_.resize(needs_.size(), none);
            leaves_model_ = should_leave_model();
        }
        return is_made_anyway(need) || (leaves_model_ && !graph_.constant_of(need.value).in_place().empty());
    }

    constexpr StaticAddress place(ValueId id) {
        return {.root = static_cast<uint16_t>(formula_for(id)), .base = StaticAddress::Base::Computed};
    }

private:
    constexpr int64_t bytes_in(ValueId id) const { return bytes_of(layout_of(graph_.values[id].info)); }

    constexpr bool is_made_anyway(const ConstantNeed& need) const {
        const Constant& constant = graph_.constant_of(need.value);
        return constant.origin == Constant::Origin::Computed ||
               (need.alignment && element_size(graph_.values[need.value].info.type) > 1 &&
                !constant.in_place().empty());
    }

    /// One pointer into the model keeps all its bytes in the program. Copying a megabyte out takes the compiler
    /// seconds, though, so large weights stay where they are unless a good part of the model would then be there twice.
    constexpr bool should_leave_model() const {
        constexpr int64_t quickly_copied = 64 * 1024;
        int64_t made = 0;
        int64_t others = 0;
        for (const ConstantNeed& need : needs_) {
            if (need.value != none && is_made_anyway(need)) {
                made += bytes_in(need.value);
            } else if (need.value != none) {
                others += static_cast<int64_t>(graph_.constant_of(need.value).in_place().size());
            }
        }
        return others <= quickly_copied + 8 * made;
    }

    /// Those of its operands come before it.
    constexpr int formula_for(ValueId id) {
        const int index = graph_.values[id].constant;
        if (places_[index] == none) {
            const int own = graph_.constants[index].formula;
            StaticFormula linked{.formula = {}, .bytes = static_cast<size_t>(bytes_in(id))};
            linked.formula = own != none ? graph_.formulas[own]
                                         : Formula::of(CopyFormula{static_cast<int32_t>(linked.bytes)}, {{{id}}});
            for (size_t i = 0; i < Formula::most_operands; ++i) {
                if (const FormulaOperand operand = linked.formula.operands[i]) {
                    linked.sources[i] = source_of(operand.value);
                    linked.sources[i].offset += static_cast<size_t>(operand.offset);
                }
            }
            places_[index] = static_cast<int>(tables_.formulas.size());
            tables_.formulas.push_back(linked);
        }
        return places_[index];
    }

    constexpr StaticSource source_of(ValueId id) {
        const Constant& constant = graph_.constant_of(id);
        if (constant.origin == Constant::Origin::Computed) {
            return {.kind = StaticSource::Kind::Computed, .formula = static_cast<size_t>(formula_for(id))};
        }
        if (!constant.in_place().empty()) {
            return {.kind = StaticSource::Kind::File, .file = &constant.in_place().front()};
        }
        Vector<unsigned char> bytes(static_cast<size_t>(bytes_in(id)));
        write_constant(constant, graph_.values[id].info, bytes.data());
        const size_t offset = tables_.decoded.size();
        for (const unsigned char byte : bytes) {
            tables_.decoded.push_back(static_cast<char>(byte));
        }
        return {.kind = StaticSource::Kind::Decoded, .offset = offset};
    }

    const Graph& graph_;
    const Vector<ConstantNeed>& needs_;
    GrowingTables& tables_;
    Vector<int> places_;  // For each constant of the graph, its formula in the tables.
    bool leaves_model_ = false;
};

}  // namespace onnxlite::detail
