// Program: the part of an executor that no run changes, and that clones share: the rewritten graph and its weights.
#pragma once

#include "onnxlite/exec/executor.hpp"
#include "onnxlite/exec/setup.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/plan/constant_needs.hpp"

namespace onnxlite::detail {

class Program {
public:
    ONNXLITE_COLD Program(EngineSource source, std::shared_ptr<const Setup> setup)
        : model_(source.model != nullptr ? std::optional(*source.model) : std::nullopt),
          setup_(std::move(setup)),
          graph_(source.builder != nullptr ? std::move(graph_of(*source.builder)) : Graph()) {}

    /// `overridden` are the initializers that become inputs.
    ONNXLITE_COLD bool load(std::span<const std::string_view> overridden, Error& error) {
        const Options& options = setup_->options;
        const Vector<std::string_view> chosen = setup_->chosen_outputs();
        if (!model_ && !chosen.empty()) {
            return fail(error, ErrorCode::InvalidArgument, "the values of a built graph have no names to choose from");
        }
        if ((model_ && !import_model(*model_, {chosen, overridden, options.limits}, graph_, error)) ||
            (options.observer && !add_observer_nodes(graph_, error))) {
            return false;
        }
        output_names_ =
            std::make_shared<std::vector<std::string>>(graph_.output_names.begin(), graph_.output_names.end());
        const PassOptions pass_options{options.optimize, options.limits};
        return run_passes(graph_, setup_->registry, pass_options, external_.reader(), error) &&
               load_constants(options.limits, error);
    }

    /// Null for a graph that was built in C++.
    const Model* model() const { return model_ ? &*model_ : nullptr; }
    const std::shared_ptr<const Setup>& setup() const { return setup_; }
    const Graph& graph() const { return graph_; }
    const OutputNames& output_names() const { return output_names_; }

    /// `none` if there is no such output.
    ONNXLITE_COLD int output_index(std::string_view name) const {
        const auto found = std::find(output_names_->begin(), output_names_->end(), name);
        return found != output_names_->end() ? static_cast<int>(found - output_names_->begin()) : none;
    }

    const RunFunction* kernels_of(const Node& node) const {
        return setup_->registry.find(node.op->schema->name, node.op->kind)->kernels;
    }

    const void* constant_data(ValueId id) const {
        const Value& value = graph_.values[id];
        return value.is_precomputed ? precomputed_[id] : stored_[value.constant].data;
    }

    /// Takes an output of the prologue. A small one can settle shapes in later plans.
    ONNXLITE_COLD void set_precomputed(ValueId id, const Tensor& tensor) {
        precomputed_[id] = tensor.data();
        prologue_results_.push_back(tensor);
        if (tensor.shape().count() <= max_carried(tensor.type())) {
            load_values(graph_.values[id].info, static_cast<const unsigned char*>(tensor.data()), tensor.size());
        }
    }

    /// Gives back the memory of a node's constant inputs that only the prologue reads.
    void release_inputs(const Node& node) const {
        for (const ValueId id : node.inputs) {
            const int constant = id == none ? none : graph_.values[id].constant;
            if (constant != none && !needs_[constant].after_prologue) {
                external_.release_pages(graph_.constants[constant].in_place());
            }
        }
    }

    void finish_prologue() {
        for (size_t i = 0; i < stored_.size(); ++i) {
            if (!needs_[i].after_prologue) {
                stored_[i] = {};
            }
        }
    }

private:
    struct Stored {
        const void* data = nullptr;
        Buffer copy;
    };

    ONNXLITE_COLD bool load_constants(const Limits& limits, Error& error) {
        needs_ = constant_needs(graph_);
        stored_.resize(needs_.size());
        precomputed_.resize(static_cast<size_t>(graph_.values.size()));
        for (size_t i = 0; i < needs_.size(); ++i) {
            if (needs_[i].value != none && !load_constant(needs_[i], stored_[i], limits, error)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD bool load_constant(const ConstantNeed& need, Stored& stored, const Limits& limits,
                                     Error& error) const {
        const Constant& constant = graph_.constant_of(need.value);
        const TensorInfo& info = graph_.values[need.value].info;
        const std::string_view bytes = constant.in_place();
        const size_t size = element_size(info.type);
        stored.data = bytes.empty() ? constant.pointer : bytes.data();
        if (stored.data != nullptr && (!need.alignment || reinterpret_cast<uintptr_t>(stored.data) % size == 0)) {
            return true;
        }
        const int64_t count = info.count().value();
        const int64_t total = count * static_cast<int64_t>(size);
        stored.copy = total <= limits.max_buffer_bytes ? Buffer::allocate(static_cast<uint64_t>(total)) : Buffer();
        if (!stored.copy) {
            return fail(error, ErrorCode::OutOfMemory, "cannot allocate ", total, " bytes of memory for the tensor ",
                        Quoted{graph_.values[need.value].name});
        }
        stored.data = stored.copy.data();
        if (!bytes.empty()) {
            copy_bytes(stored.copy.data(), bytes.data(), bytes.size());
            external_.release_pages(bytes);
        } else if (info.type == DataType::String) {
            auto* strings = reinterpret_cast<std::string_view*>(stored.copy.data());
            std::uninitialized_default_construct_n(strings, count);
            write_strings(constant, strings);
        } else {
            write_constant(constant, info, reinterpret_cast<unsigned char*>(stored.copy.data()));
        }
        return true;
    }

    std::optional<Model> model_;
    ExternalFiles external_ = model_ ? ExternalFiles(*model_) : ExternalFiles();
    std::shared_ptr<const Setup> setup_;
    Graph graph_;
    OutputNames output_names_;
    Vector<ConstantNeed> needs_;
    Vector<Stored> stored_;            // For each constant.
    Vector<const void*> precomputed_;  // For each value.
    Vector<Tensor> prologue_results_;
};

}  // namespace onnxlite::detail
