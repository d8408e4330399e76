// Program: the part of an executor that no run changes, and that clones share: the rewritten graph and its weights.
#pragma once

#include "onnxlite/exec/executor.hpp"
#include "onnxlite/exec/program_source.hpp"
#include "onnxlite/exec/setup.hpp"
#include "onnxlite/exec/tie_caches.hpp"
#include "onnxlite/graph/builder.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/plan/constant_needs.hpp"
#include "onnxlite/platform/huge_pages.hpp"

namespace onnxlite::detail {

class Program {
public:
    /// `built` is the graph, unless the source has a model.
    ONNXLITE_COLD Program(ProgramSource source, Graph built, std::shared_ptr<const Setup> setup)
        : source_(std::move(source)), setup_(std::move(setup)), graph_(std::move(built)) {}

    /// `overridden` are the initializers that become inputs.
    ONNXLITE_COLD bool load(std::span<const std::string_view> overridden, Error& error) {
        const Options& options = setup_->options;
        const Vector<std::string_view> chosen = setup_->chosen_outputs();
        if (model() == nullptr && !chosen.empty()) {
            return fail(error, ErrorCode::InvalidArgument, "the values of a built graph have no names to choose from");
        }
        if ((model() != nullptr && !import_model(*model(), {chosen, overridden, options.limits}, graph_, error)) ||
            (options.observer && !add_observer_nodes(graph_, error))) {
            return false;
        }
        tie_caches(graph_, options);
        device_ = setup_->device != nullptr ? setup_->device->make_weights() : nullptr;
        const PassOptions pass_options{.optimize = options.optimize,
                                       .limits = options.limits,
                                       .keeps_rings = true,
                                       .precision = options.precision,
                                       .isa = setup_->isa};
        if (!setup_->passes(graph_, setup_->registry, pass_options, source_.reader(), error)) {
            return false;
        }
        output_names_ =
            std::make_shared<std::vector<std::string>>(graph_.output_names.begin(), graph_.output_names.end());
        return load_constants(error) && load_state_defaults(error);
    }

    /// Null for a graph that was built in C++.
    const Model* model() const { return source_.model(); }
    const ProgramSource& source() const { return source_; }
    const std::shared_ptr<const Setup>& setup() const { return setup_; }
    const Graph& graph() const { return graph_; }
    const OutputNames& output_names() const { return output_names_; }

    /// Null for the CPU.
    std::shared_ptr<DeviceQueue> open_queue(Error& error) const {
        return device_ != nullptr ? device_->open_queue(setup_->options.profile, error) : nullptr;
    }

    /// For each of `Options::state`, the initializer of its input, or a tensor without a type.
    const Vector<Tensor>& state_defaults() const { return state_defaults_; }

    /// `none` if there is no such output.
    ONNXLITE_COLD int output_index(std::string_view name) const {
        const auto found = std::find(output_names_->begin(), output_names_->end(), name);
        return found != output_names_->end() ? static_cast<int>(found - output_names_->begin()) : none;
    }

    /// As callers get it.
    ONNXLITE_COLD const TensorInfo& output_info(int index) const {
        for (const Tie& tie : graph_.ties) {
            if (tie.output == index && tie.history.kind == History::Kind::Ring) {
                return graph_.values[graph_.blocks[Graph::main].inputs[tie.input]].info;
            }
        }
        for (const CacheTie& tie : graph_.caches) {
            if (tie.output == index && tie.role != CacheRole::None) {
                return tie.result;
            }
        }
        return graph_.values[graph_.blocks[Graph::main].outputs[index]].info;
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
                source_.release_pages(graph_.constants[constant].in_place());
            }
        }
    }

    /// Drops what only the prologue read, and copies what runs would otherwise read from a file.
    ONNXLITE_COLD bool finish_loading(Error& error) {
        const bool copies = ONNXLITE_HAS_OS && !setup_->options.map_weights;
        if (copies) {
            source_.release_all_pages();
        }
        for (size_t i = 0; i < stored_.size(); ++i) {
            stored_[i] = needs_[i].after_prologue ? stored_[i] : Stored();
        }
        if ((copies && !detach_constants(error)) || !succeeded(source_.check_unchanged(), error)) {
            return false;
        }
        source_.finish_loading();
        return true;
    }

private:
    struct Stored {
        const void* data = nullptr;
        Buffer copy;
    };

    static Buffer allocate_weights(int64_t bytes) {
        FillingBuffer filling(static_cast<uint64_t>(bytes));
        filling.fetch(filling.buffer.capacity());
        return filling.buffer;
    }

    static bool succeeded(const auto& result, Error& error) {
        if (!result) {
            error = result.error();
        }
        return result.has_value();
    }

    ONNXLITE_COLD bool load_state_defaults(Error& error) {
        for (const State& state : setup_->options.state) {
            const Result<Tensor> tensor = state.shape ? Tensor() : source_.load_initializer(state.input);
            if (!succeeded(tensor, error)) {
                return false;
            }
            state_defaults_.push_back(*tensor);
        }
        return true;
    }

    ONNXLITE_COLD bool load_constants(Error& error) {
        needs_ = constant_needs(graph_);
        stored_.resize(needs_.size());
        precomputed_.resize(static_cast<size_t>(graph_.values.size()));
        for (size_t i = 0; i < needs_.size(); ++i) {
            if (needs_[i].value != none && !load_constant(static_cast<int>(i), error)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD bool load_constant(int index, Error& error) {
        const Constant& constant = graph_.constants[index];
        const std::string_view bytes = constant.in_place();
        const size_t size = element_size(graph_.values[needs_[index].value].info.type);
        const void* data = bytes.empty() ? constant.pointer : bytes.data();
        // An executor that exists must survive a file that is shortened meanwhile, which reading a mapping does not.
        const bool is_exposed = source_.is_in_use() && !setup_->options.map_weights && is_mapped(bytes);
        if (data == nullptr || is_exposed ||
            (needs_[index].alignment && reinterpret_cast<uintptr_t>(data) % size != 0)) {
            return copy_constant(index, error);
        }
        stored_[index].data = data;
        return true;
    }

    bool is_mapped(std::string_view bytes) const { return source_.mapping_of(bytes) != nullptr; }

    /// A built graph may have borrowed its tensors, with their names and strings, from a mapped model.
    bool is_borrowed(int index) const {
        return model() == nullptr && graph_.constants[index].origin == Constant::Origin::Stored;
    }

    ONNXLITE_COLD void keep_texts(int index) {
        Value& value = graph_.values[needs_[index].value];
        value.name = graph_.keep_text(value.name);
        if (value.info.type == DataType::String) {
            auto* strings = reinterpret_cast<std::string_view*>(stored_[index].copy.data());
            for (std::string_view& text : std::span(strings, static_cast<size_t>(value.info.count().value()))) {
                text = graph_.keep_text(text);
            }
        }
    }

    /// The copies share one block, so that it can have large pages. Tied weights are the same bytes of a file, and
    /// share one copy.
    ONNXLITE_COLD bool detach_constants(Error& error) {
        Vector<int> moving;
        for (int index = 0; index < static_cast<int>(stored_.size()); ++index) {
            if (stored_[index].data != nullptr && is_borrowed(index)) {
                keep_texts(index);
            }
            if (stored_[index].data != nullptr && !stored_[index].copy &&
                (is_borrowed(index) || is_mapped(stored_bytes(index)))) {
                moving.push_back(index);
            }
        }
        Vector<int64_t> offsets(stored_.size());
        Vector<int> firsts;
        NameMap starts;  // An address is the hash of an empty name. An odd factor spreads them, and keeps them apart.
        int64_t total = 0;
        for (const int index : moving) {
            const uint64_t key = reinterpret_cast<uintptr_t>(stored_[index].data) * uint64_t{0x9e3779b97f4a7c15};
            const int twin = starts.insert({}, key, index);
            if (twin != NameMap::absent && stored_bytes(twin).size() >= stored_bytes(index).size()) {
                offsets[index] = offsets[twin];
            } else {
                offsets[index] =
                    std::exchange(total, total + spaced_size(static_cast<int64_t>(stored_bytes(index).size())));
                firsts.push_back(index);
            }
        }
        const Buffer block = moving.empty() ? Buffer() : allocate_weights(total);
        if (!moving.empty() && !block) {
            return fail(error, ErrorCode::OutOfMemory, "cannot allocate ", total,
                        " bytes of memory for a copy of the weights; map_weights needs none");
        }
        for (const int index : moving) {
            stored_[index] = {block.data() + offsets[index], block};
        }
        return std::all_of(firsts.begin(), firsts.end(), [&](int index) {
            return succeeded(source_.copy(stored_bytes(index), block.data() + offsets[index]), error);
        });
    }

    std::string_view stored_bytes(int index) const { return graph_.constants[index].in_place(); }

    ONNXLITE_COLD bool copy_constant(int index, Error& error) {
        const Constant& constant = graph_.constants[index];
        const Value& value = graph_.values[needs_[index].value];
        const int64_t count = value.info.count().value();
        const int64_t total = count * static_cast<int64_t>(element_size(value.info.type));
        const bool is_allowed = total <= setup_->options.limits.max_buffer_bytes;
        const Buffer copy = is_allowed ? allocate_weights(total) : Buffer();
        if (!copy) {
            return fail(error, ErrorCode::OutOfMemory, "cannot allocate ", total, " bytes of memory for the tensor ",
                        Quoted{value.name});
        }
        stored_[index] = {copy.data(), copy};
        if (!constant.in_place().empty()) {
            return succeeded(source_.copy(constant.in_place(), copy.data()), error);
        }
        if (value.info.type == DataType::String) {
            auto* strings = reinterpret_cast<std::string_view*>(copy.data());
            std::uninitialized_default_construct_n(strings, count);
            write_strings(constant, strings);
        } else {
            write_constant(constant, value.info, reinterpret_cast<unsigned char*>(copy.data()));
            source_.release_pages(constant.elements.raw());
        }
        return true;
    }

    ProgramSource source_;
    std::shared_ptr<const Setup> setup_;
    Graph graph_;
    OutputNames output_names_;
    Vector<ConstantNeed> needs_;
    Vector<Stored> stored_;            // For each constant.
    Vector<const void*> precomputed_;  // For each value.
    Vector<Tensor> prologue_results_;
    Vector<Tensor> state_defaults_;
    std::shared_ptr<DeviceWeights> device_;
};

}  // namespace onnxlite::detail
