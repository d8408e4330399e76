// The model that a Program is made from, and how the program comes to need its files no longer.
#pragma once

#include <algorithm>

#include "onnxlite/exec/options.hpp"
#include "onnxlite/graph/load_sparse.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/model/load_stored.hpp"
#include "onnxlite/model/skeleton.hpp"

namespace onnxlite::detail {

/// A program borrows names, attributes and strings from its model. So unless the weights are to stay mapped, it gets a
/// skeleton of a mapped model. It packs weights straight from the mapping, and copies the others.
///
/// A run that overrides an initializer needs another program, which is made from a copy of the first one's source.
class ProgramSource {
public:
    /// For a graph that was built in C++.
    ProgramSource() = default;

    ONNXLITE_COLD static Result<ProgramSource> of(const Model& model, [[maybe_unused]] const Options& options) {
        ProgramSource source;
        source.model_ = model;
        source.files_ = ExternalFiles(model);
        Result<void> outcome = source.check_unchanged();
#if ONNXLITE_HAS_OS
        if (outcome && storage_of(model) && storage_of(model)->file.mapping != nullptr) {
            source.used_.add(own_file_location, storage_of(model)->file);
            outcome = options.map_weights ? outcome : source.detach(model, options);
        }
#endif
        return outcome ? Result<ProgramSource>(std::move(source)) : outcome.error();
    }

    /// Null for a graph that was built in C++.
    const Model* model() const { return model_ ? &*model_ : nullptr; }

    ExternalReader reader() {
        return model_ && storage_of(*model_) ? ExternalFiles::reader_of(*this) : ExternalReader();
    }

    ONNXLITE_COLD Result<HeldFile> find(std::string_view location) {
        if (const HeldFile* file = used_.find(location)) {
            return *file;
        }
        Result<HeldFile> file = files_.find(location);
        if (file) {
            used_.add(location, *file);
        }
        return file;
    }

    /// The initializer of that name, or a tensor without a type.
    ONNXLITE_COLD Result<Tensor> load_initializer(std::string_view name) {
        const GraphView graph = model_ ? model_->graph() : GraphView();
        for (const SparseTensorView sparse : graph.sparse_initializers()) {
            if (sparse.name() == name) {
                return load_sparse(message_of(sparse), reader());
            }
        }
        const StoredTensorView stored = graph.initializer(name);
        return stored.is_present() ? load_stored(stored, reader()) : Tensor();
    }

    Result<void> check_unchanged() const { return files_.check_unchanged(); }

    /// For a profile: where a node that begins at `offset` in `model()` begins in the model that the user gave.
    int64_t offset_in_file(int64_t offset) const {
        const int64_t* found = std::lower_bound(offsets_in_skeleton_.begin(), offsets_in_skeleton_.end(), offset);
        const auto index = static_cast<size_t>(found - offsets_in_skeleton_.begin());
        return offset >= 0 && index < offsets_in_file_.size() ? offsets_in_file_[index] : offset;
    }

    /// Whether a program has been made from it already.
    bool is_in_use() const { return is_in_use_; }

    /// Call once the first program has all that it needs.
    ONNXLITE_COLD void finish_loading() {
        is_in_use_ = true;
        if (files_are_needed_) {
            return;
        }
        files_ = ExternalFiles(*model_);
        if (!is_in_memory_) {
            used_ = {};
        }
    }

    /// Null unless the bytes lie in one of the mapped files.
    ONNXLITE_COLD const MappedFile* mapping_of([[maybe_unused]] std::string_view bytes) const {
#if ONNXLITE_HAS_OS
        for (const FileTable::Entry& entry : used_.entries()) {
            if (entry.file.mapping != nullptr && entry.file.mapping->holds(bytes)) {
                return entry.file.mapping;
            }
        }
#endif
        return nullptr;
    }

    /// Lets the system take back the pages under the bytes, if they are mapped.
    ONNXLITE_COLD void release_pages([[maybe_unused]] std::string_view bytes) const {
#if ONNXLITE_HAS_OS
        constexpr size_t worth_a_system_call = 32768;
        if (const MappedFile* file = bytes.size() >= worth_a_system_call ? mapping_of(bytes) : nullptr) {
            file->release_pages(bytes);
        }
#endif
    }

    ONNXLITE_COLD void release_all_pages() const {
        for (const FileTable::Entry& entry : used_.entries()) {
            release_pages(entry.file.bytes.view());
        }
    }

    /// Copies bytes that may be mapped, so that they do not take memory twice.
    ONNXLITE_COLD Result<void> copy(std::string_view bytes, std::byte* to) const {
#if ONNXLITE_HAS_OS
        if (const MappedFile* file = mapping_of(bytes)) {
            return file->copy(bytes, to);
        }
#endif
        copy_bytes(to, bytes.data(), bytes.size());
        return {};
    }

private:
#if ONNXLITE_HAS_OS
    ONNXLITE_COLD Result<void> detach(const Model& mapped, const Options& options) {
        const ModelStorage& storage = *storage_of(mapped);
        const Result<Model> skeleton = Model::parse(ModelBytes::own(SkeletonWriter<>::skeleton_of(mapped.bytes())));
        if (skeleton && options.profile) {
            list_node_offsets(mapped.bytes(), mapped.bytes(), MessageKind::Model, offsets_in_file_);
            list_node_offsets(skeleton->bytes(), skeleton->bytes(), MessageKind::Model, offsets_in_skeleton_);
        }
        release_pages(mapped.bytes());
        if (!skeleton) {
            const Result<void> unchanged = check_unchanged();
            return unchanged ? skeleton.error() : unchanged;
        }
        model_ = *skeleton;
        files_are_needed_ = can_be_overridden(model_->graph(), options);
        return files_are_needed_ && is_worth_keeping(storage) ? keep_in_memory(storage) : Result<void>();
    }

    ONNXLITE_COLD static bool can_be_overridden(const GraphView& graph, const Options& options) {
        constexpr int is_state = 0;
        constexpr int is_plain = 1;
        NameMap inputs;
        for (const State& state : options.state) {
            inputs.insert(state.input, is_state);
        }
        for (const ValueInfoView input : graph.inputs()) {
            inputs.insert(input.name(), is_plain);
        }
        const auto has_input = [&](const auto& tensors) {
            bool has_any = false;
            for (const auto tensor : tensors) {
                has_any = has_any || inputs.find(tensor.name()) == is_plain;
            }
            return has_any;
        };
        return has_input(graph.initializers()) || has_input(graph.sparse_initializers());
    }

    /// Another program needs the weights as they are stored. Holding them beside the packed ones would double the
    /// memory of a large model for a run that seldom comes, so that run reads them from the open files, and fails if
    /// those were written to. Before IR version 4 every initializer had to be an input, so it comes more seldom still.
    ONNXLITE_COLD bool is_worth_keeping(const ModelStorage& storage) const {
        uint64_t bytes = storage.file.bytes.view().size();
        for (const FileTable::Entry& entry : storage.data.entries()) {
            bytes += entry.file.bytes.view().size();
        }
        const uint64_t most_megabytes = model_->ir_version() >= 4 ? 32 : 1;
        return bytes <= most_megabytes << 20 && storage.data.entries().size() == storage.data_paths.size();
    }

    ONNXLITE_COLD Result<void> keep_in_memory(const ModelStorage& storage) {
        used_ = {};
        Result<void> outcome = keep_copy(own_file_location, storage.file);
        for (const FileTable::Entry& entry : storage.data.entries()) {
            outcome = outcome ? keep_copy(entry.name.view(), entry.file) : outcome;
        }
        is_in_memory_ = true;
        files_are_needed_ = false;
        return outcome;
    }

    ONNXLITE_COLD Result<void> keep_copy(std::string_view location, const HeldFile& file) {
        const Buffer buffer = Buffer::allocate(file.bytes.view().size());
        if (!buffer) {
            return Error(ErrorCode::OutOfMemory, "cannot allocate memory for a copy of the model");
        }
        used_.add(location, HeldFile::own(buffer));
        return file.mapping->copy(file.bytes.view(), buffer.data());
    }
#endif

    std::optional<Model> model_;
    ExternalFiles files_;
    FileTable used_;                       // By location.
    Vector<int64_t> offsets_in_skeleton_;  // Of the nodes, if there is a skeleton and a profile.
    Vector<int64_t> offsets_in_file_;
    bool files_are_needed_ = true;
    bool is_in_memory_ = false;
    bool is_in_use_ = false;
};

}  // namespace onnxlite::detail
