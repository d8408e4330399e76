// Saves a document as a model file and a data file of its own.
#pragma once

#include "onnxlite/toolkit/edit/document_members.hpp"
#include "onnxlite/toolkit/edit/save_target.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

/// Everything is on the disk before the first name changes, and at each moment the target is a whole model: the old one
/// with its data, or the new one with its own.
ONNXLITE_LAZY
class DocumentSaver {
    using Mode = TensorPlacement::Mode;

public:
    DocumentSaver(const edit::Document& document, std::string_view path, const edit::SaveOptions& options)
        : document_(document), path_(path), options_(options), sources_(document), target_(path_, sources_, used_) {}

    Result<void> save() {
        const std::string& name = options_.data_file;
        if (!name.empty() && (name == file_name_of(path_) || name.find_first_of("/\\") != std::string::npos)) {
            return Error(ErrorCode::InvalidArgument, "the data file ", Quoted{name},
                         " needs a name without a folder, other than the model's");
        }
        Result<void> outcome = sources_.check_unchanged();
        if (outcome && is_stream(path_)) {
            return save_to_stream();
        }
        if (outcome) {
            used_ = used_data_files(sources_);
            outcome = target_.check();
        }
        outcome = outcome ? encode_for_file() : outcome;
        return outcome ? write_files() : outcome;
    }

private:
    Result<void> encode(const std::string& data_file) {
        encoder_.reset();
        encoder_ = std::make_unique<DocumentEncoder<>>(document_,
                                                       TensorPlacement{mode_, data_file, options_.min_external_bytes});
        if (encoder_->error()) {
            return *encoder_->error();
        }
        const uint64_t size = encoder_->model().size();
        return size <= max_model_bytes ? Result<void>() : too_large_for_one_file(size);
    }

    /// As when the shell appends the standard output to the model.
    bool is_file_of(const Model& model) const {
        const FileStamp stream = stamp_of(path_);
        const auto is_it = [&](const std::string& path) { return stream.is_same_file(stamp_of(path)); };
        return !model.path().empty() &&
               (is_it(storage_of(model)->folder.model_path()) || std::ranges::any_of(model.data_paths(), is_it));
    }

    /// A stream has no folder, so the weights go inside.
    Result<void> save_to_stream() {
        if (options_.weights == edit::WeightPlace::External) {
            return Error(ErrorCode::Io, "cannot write other files beside ", Quoted{path_}, ": it is not a plain file");
        }
        for (const EditOrigin* origin : sources_.origins()) {
            if (is_file_of(origin->model())) {
                return file_error("write", path_, "it leads into a file of the model that was read");
            }
        }
        mode_ = Mode::Inside;
        Result<void> outcome = encode({});
        if (outcome) {
            const Vector<std::string_view> pieces = encoder_->model().pieces();
            outcome = write_outcome(path_, write_to_stream(path_, {pieces.data(), pieces.size()}));
        }
        return outcome ? sources_.check_unchanged() : outcome;
    }

    /// A model that replaces itself leaves its data as it is, if no weight has come or gone.
    Mode choose_mode() {
        if (options_.weights != edit::WeightPlace::Unchanged) {
            return options_.weights == edit::WeightPlace::Inside ? Mode::Inside : Mode::External;
        }
        if (std::ranges::none_of(used_, [](const UsedDataFile& data) { return data.file.has_value(); })) {
            return Mode::Unchanged;
        }
        const auto is_new_weight = [&](const edit::Initializer* tensor) {
            return is_in_memory(*tensor) && raw_size_of(*tensor) >= options_.min_external_bytes;
        };
        const auto can_stay = [&](const UsedDataFile& data) { return !data.file || target_.can_keep(data); };
        const bool is_same = options_.data_file.empty() && std::ranges::none_of(sources_.tensors(), is_new_weight);
        return is_same && std::ranges::all_of(used_, can_stay) ? Mode::Unchanged : Mode::Gathered;
    }

    Result<void> encode_for_file() {
        mode_ = choose_mode();
        data_file_ = options_.data_file.empty() ? target_.data_name() : options_.data_file;
        Result<void> outcome = encode(data_file_);
        if (encoder_->model().size() > max_model_bytes && options_.weights == edit::WeightPlace::Unchanged) {
            mode_ = Mode::External;
            outcome = encode(data_file_);
        }
        const std::string obstacle = outcome && has_data() ? target_.obstacle_to(data_file_) : "";
        if (obstacle.empty()) {
            return outcome;
        }
        if (!options_.data_file.empty()) {
            return file_error("write weights to", target_.beside(data_file_), obstacle);
        }
        const std::string taken = std::exchange(data_file_, target_.free_data_name());
        note("the weights are in ", Quoted{data_file_}, ", because ", Quoted{taken},
             " is taken: ", std::string_view(obstacle));
        return encode(data_file_);
    }

    bool has_data() const { return encoder_->data().size() > 0; }

    Result<void> stage(StagedFile<>& file, const Rope& bytes, const std::string& path) const {
        const Vector<std::string_view> pieces = bytes.pieces();
        // New data is as private as the model that it replaces.
        const int failure = file.write(stamp_of(path).exists ? path : path_, {pieces.data(), pieces.size()});
        const Result<void> unchanged = sources_.check_unchanged();
        return unchanged ? write_outcome(path, failure) : unchanged;
    }

    Result<void> write_files() {
        std::vector<std::string> kept(has_data() ? 1 : 0, data_file_);
        for (const UsedDataFile& data : used_) {
            if (mode_ == Mode::Unchanged || !data.file) {
                kept.emplace_back(data.location);
            }
            if (!data.file) {
                note("the weights in ", Quoted{data.location},
                     " could not be read, so the new model only refers to them");
            }
        }
        const std::vector<std::string> leftovers = target_.leftovers(kept);
        const Result<void> outcome = has_data() ? write_with_data() : write_model();
        if (outcome) {
            for (const std::string& path : leftovers) {
                remove_file(path);
            }
            for (size_t i = 0; options_.on_message && i < notes_.size(); ++i) {
                options_.on_message(notes_[i]);
            }
        }
        return outcome;
    }

    Result<void> write_model() const {
        StagedFile<> model;
        const Result<void> staged = stage(model, encoder_->model(), path_);
        return staged ? write_outcome(path_, model.replace(path_)) : staged;
    }

    Result<void> write_with_data() {
        const std::string data_path = target_.beside(data_file_);
        StagedFile<> data;
        StagedFile<> model;
        Result<void> outcome = stage(data, encoder_->data(), data_path);
        outcome = outcome ? stage(model, encoder_->model(), path_) : outcome;
        if (!outcome) {
            return outcome;
        }
        if (is_name_taken(data_path)) {
            return replace_both(model, data, data_path);
        }
        if (const int failure = data.create(data_path); failure != 0) {
            return write_outcome(data_path, failure);
        }
        const int failure = model.replace(path_);
        if (failure != 0) {
            remove_file(data_path);
        }
        return write_outcome(path_, failure);
    }

    /// Two names cannot change at once, and in between one model would have the other's weights. So the new data first
    /// gets a spare name too, and the target becomes a model that refers to that.
    Result<void> replace_both(StagedFile<>& model, StagedFile<>& data, const std::string& data_path) {
        const std::string spare_name = target_.free_data_name(true);
        const std::string spare = target_.beside(spare_name);
        StagedFile<> interim;
        Result<void> outcome = encode(spare_name);
        outcome = outcome ? stage(interim, encoder_->model(), path_) : outcome;
        if (!outcome) {
            return outcome;
        }
        const bool has_one_name = data.link_as(spare) != 0;  // As on FAT, which has no links.
        if (const int failure = has_one_name ? data.create(spare) : 0; failure != 0) {
            return write_outcome(spare, failure);
        }
        if (const int failure = interim.replace(path_); failure != 0) {
            remove_file(spare);
            return write_outcome(path_, failure);
        }
        StagedFile<> second;
        outcome = has_one_name ? stage(second, encoder_->data(), data_path) : outcome;
        outcome = outcome ? write_outcome(data_path, (has_one_name ? second : data).replace(data_path)) : outcome;
        outcome = outcome ? write_outcome(path_, model.replace(path_)) : outcome;
        if (outcome) {
            remove_file(spare);
        }
        return outcome;
    }

    void note(auto... parts) { notes_.emplace_back(Error(ErrorCode::Io, parts...).message()); }

    const edit::Document& document_;
    std::string path_;
    const edit::SaveOptions& options_;
    DocumentSources<> sources_;
    std::vector<UsedDataFile> used_;
    SaveTarget<> target_;
    Mode mode_ = Mode::Unchanged;
    std::string data_file_;
    std::unique_ptr<DocumentEncoder<>> encoder_;
    std::vector<std::string> notes_;  // For `on_message`, once they are true.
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
