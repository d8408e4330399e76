// Saves a document as a model file and the data files that it needs.
#pragma once

#include "onnxlite/platform/file_group.hpp"
#include "onnxlite/toolkit/edit/document_members.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

ONNXLITE_LAZY
class DocumentSaver {
    using Mode = TensorPlacement::Mode;

public:
    DocumentSaver(const edit::Document& document, std::string_view path, const edit::SaveOptions& options)
        : document_(document), path_(path), folder_(folder_of(path_)), options_(options) {
        const std::string own_name = path_.substr(path_.starts_with(folder_) ? folder_.size() : 0);
        data_file_ = options.data_file.empty() ? own_name + ".data" : options.data_file;
        is_data_file_usable_ = data_file_ != own_name && data_file_.find_first_of("/\\") == std::string::npos;
    }

    Result<void> save() {
        if (!is_data_file_usable_) {
            return Error(ErrorCode::InvalidArgument, "the data file ", Quoted{data_file_},
                         " needs a name without a folder, other than the model's");
        }
        survey(document_.graph);
        for (const edit::Function& function : document_.functions) {
            survey(function.body);
            survey(function.attribute_defaults);
        }
        const Mode mode = choose_mode();
        const DocumentEncoder encoder(document_, {mode, data_file_, options_.min_external_bytes});
        if (encoder.model().size() > max_model_bytes && options_.weights == edit::WeightPlace::Unchanged) {
            return write(DocumentEncoder(document_, {Mode::External, data_file_, options_.min_external_bytes}),
                         Mode::External);
        }
        return write(encoder, mode);
    }

private:
    /// A data file that the document reads.
    struct SourceFile {
        EditOrigin* origin = nullptr;
        std::string_view location = {};
        std::string_view bytes = {};
        bool is_readable = false;
        uint64_t used_bytes = 0;
        bool needs_copy = false;
    };

    void survey(const edit::Graph& root) {
        for (const edit::Graph* graph : graphs_within(root)) {
            survey(graph->initializers);
            for (const edit::Node& node : graph->nodes) {
                survey(node.attributes);
            }
        }
    }

    void survey(const std::vector<edit::Attribute>& attributes) {
        for (const edit::Attribute& attribute : attributes) {
            survey(attribute.tensors);
        }
    }

    void survey(const std::vector<edit::Initializer>& tensors) {
        for (const edit::Initializer& tensor : tensors) {
            const int64_t size = raw_size_of(tensor);
            has_new_weights_ = has_new_weights_ || (is_in_memory(tensor) && size >= options_.min_external_bytes);
            survey(stored_view(tensor), tensor.stored.source);
            if (tensor.stored.is_sparse) {
                survey(SparseTensorView(Message(tensor.stored.source.bytes)).indices(), tensor.stored.source);
            }
        }
    }

    void survey(const StoredTensorView& stored, const EditSource& source) {
        for (const EntryView entry : stored.external_data()) {
            if (entry.key() == "location" && stored.is_external()) {
                const int64_t size = raw_size_of(stored.data_type(), stored.shape());
                source_file(*source.origin, entry.value()).used_bytes += static_cast<uint64_t>(size);
            }
        }
    }

    SourceFile& source_file(EditOrigin& origin, std::string_view location) {
        const uint64_t key = hash_text(location, reinterpret_cast<uintptr_t>(&origin));
        if (places_.insert(location, key, static_cast<int>(files_.size())) == NameMap::absent) {
            SourceFile file{&origin, location};
            const ExternalReader reader = origin.external();
            Error ignored;
            file.is_readable = reader.read != nullptr && reader.read(reader.state, location, file.bytes, ignored);
            files_.push_back(file);
        }
        return files_[places_.find(location, key)];
    }

    static std::string real_path_of(const SourceFile& file) {
        const std::string model(file.origin->model().path());
        return model.empty() ? model : real_path(folder_of(model) + std::string(file.location));
    }

    Mode choose_mode() {
        if (options_.weights != edit::WeightPlace::Unchanged) {
            return options_.weights == edit::WeightPlace::Inside ? Mode::Inside : Mode::External;
        }
        bool can_refer = files_.empty() || (!has_new_weights_ && options_.data_file.empty());
        for (SourceFile& file : files_) {
            if (!file.is_readable) {
                // Weights that are missing cannot move, and the model is of use without them.
                return Mode::Unchanged;
            }
            can_refer = can_refer && file.origin == files_[0].origin && can_keep_name(file);
        }
        return can_refer ? Mode::Unchanged : Mode::Gathered;
    }

    /// The name must lead to these bytes or be free: exporters give the data of different models the same name.
    bool can_keep_name(SourceFile& file) const {
        const std::string target = folder_ + std::string(file.location);
        if (real_path(target).empty()) {
            file.needs_copy = true;
            const bool is_plain = file.location.find_first_of("/\\") == std::string_view::npos;
            return is_plain && anchored(target) != anchored(path_) && file.used_bytes >= file.bytes.size() / 2;
        }
        if (real_path(target) == real_path_of(file) && !file.origin->is_overwritten) {
            return true;
        }
        const Result<std::unique_ptr<MappedFile>> present = MappedFile::open(target);
        return present && (*present)->bytes() == file.bytes;
    }

    /// A data file may be replaced only together with the model that it belongs to.
    Result<void> claim(const std::string& target) const {
        const std::string real = real_path(target);
        for (const SourceFile& file : files_) {
            if (real.empty() || real != real_path_of(file)) {
                continue;
            }
            if (real == real_path(path_) || real_path(path_) != real_path(std::string(file.origin->model().path()))) {
                return Error(ErrorCode::Io, "cannot write ", Quoted{target}, ": it holds the weights of ",
                             Quoted{file.origin->model().path()});
            }
            file.origin->is_overwritten = true;
        }
        return {};
    }

    Result<void> claim_for_data(const std::string& target) const {
        const std::string real = real_path(target);
        const std::shared_ptr<EditOrigin>& origin = document_.source.origin;
        if (!real.empty() && origin != nullptr && real == real_path(std::string(origin->model().path()))) {
            return Error(ErrorCode::Io, "cannot write weights to ", Quoted{target}, ": it is the model that was read");
        }
        return claim(target);
    }

    Result<void> write(const DocumentEncoder<>& encoder, Mode mode) const {
        if (encoder.error()) {
            return *encoder.error();
        }
        if (encoder.model().size() > max_model_bytes) {
            return too_large_for_one_file(encoder.model().size());
        }
        FileGroup group;
        Result<void> outcome = claim(path_);
        if (outcome && encoder.data().size() > 0) {
            const Vector<std::string_view> data = encoder.data().pieces();
            outcome = claim_for_data(folder_ + data_file_);
            outcome = outcome ? group.stage(folder_ + data_file_, {data.data(), data.size()}) : outcome;
        }
        for (const SourceFile& file : files_) {
            if (outcome && mode == Mode::Unchanged && file.needs_copy) {
                outcome = group.stage(folder_ + std::string(file.location), {&file.bytes, 1});
            }
        }
        const Vector<std::string_view> model = encoder.model().pieces();
        return outcome ? group.finish(path_, {model.data(), model.size()}) : outcome;
    }

    const edit::Document& document_;
    std::string path_;
    std::string folder_;
    const edit::SaveOptions& options_;
    std::string data_file_;
    bool is_data_file_usable_ = false;
    Vector<SourceFile> files_;
    NameMap places_;
    bool has_new_weights_ = false;
};

}  // namespace onnxlite::detail

namespace onnxlite::edit {

ONNXLITE_ONCE Result<Document> Document::open(std::string_view path, const OpenOptions& options) {
    const Result<Model> model = Model::open(path, options);
    if (!model) {
        return model.error();
    }
    return detail::guard_allocations<Document>([&] { return Document(*model); });
}

ONNXLITE_ONCE Result<void> Document::save(std::string_view path, const SaveOptions& options) const {
    return detail::guard_allocations<void>([&] { return detail::DocumentSaver(*this, path, options).save(); });
}

}  // namespace onnxlite::edit

#endif
