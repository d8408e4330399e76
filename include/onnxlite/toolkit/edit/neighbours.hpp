// Which files the models around the target of a save depend on. A data file does not say whose it is, and models get
// renamed, copied and linked, so the only way to know is to read them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "onnxlite/model/model_storage.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

/// A file under whichever name, or a name that has no file.
class FileIdentity {
public:
    explicit FileIdentity(const std::string& path)
        : stamp_(stamp_of(path)), path_(stamp_.exists ? "" : anchored(path)) {}

    bool operator==(const FileIdentity& other) const {
        return stamp_.exists ? stamp_.is_same_file(other.stamp_) : path_ == other.path_;
    }

private:
    FileStamp stamp_;
    std::string path_;
};

/// The paths of the data files that the model at `path` names; nothing if that file is no model.
ONNXLITE_LAZY Result<std::optional<std::vector<std::string>>> data_files_of(const std::string& path) {
    std::optional<std::vector<std::string>> paths;
    if (!stamp_of(path).is_regular) {
        return paths;
    }
    const Result<std::unique_ptr<MappedFile>> file = MappedFile::open(path);
    if (!file) {
        return file.error();
    }
    const std::string_view bytes = (*file)->bytes();
    if (Error error; WireValidator(bytes, error).check(MessageKind::Model) &&
                     Message(bytes).has(proto::Model::graph, WireType::Length)) {
        paths.emplace();
        for (const std::string_view location : external_locations(bytes)) {
            paths->push_back(ModelFolder(path, true).path_of(location));
        }
    }
    return paths;
}

/// It reads every file in the target's folder, and those named *.onnx in the folders above it and directly below it.
/// A model anywhere else could reach these files only by leaving its own folder, which ONNX does not allow.
ONNXLITE_LAZY
class Neighbours {
public:
    explicit Neighbours(const std::string& target) : target_(anchored(target)) {
        const auto own = data_files_of(target_);
        if (own && own->has_value()) {
            own_data_ = **own;
        }
        const std::string folder = folder_of(target_);
        is_complete_ = read_folder(folder, Place::Beside);
        for (std::string above = folder; above.size() > 1;) {
            above.pop_back();
            if (above.find_first_of(path_separators) == std::string::npos) {
                break;
            }
            above = folder_of(above);
            read_folder(above, Place::Elsewhere);
        }
        if (const std::string linked = real_path(target_); !linked.empty() && linked != target_) {
            read_model(linked);
        }
    }

    /// Whether a model's path is the target under another name, which then gives whatever is saved.
    bool leads_to_target(const std::string& path) const { return path == target_ || real_path(path) == target_; }

    void protect(const std::string& path, const Error& reason) {
        uses_.push_back({FileIdentity(path), std::string(reason.message())});
    }

    void protect_weights(const std::string& path, const std::string& model) {
        protect(path, Error(ErrorCode::Io, "it holds the weights of ", Quoted{model}));
    }

    /// Why another model needs the file, or the name; empty if none does.
    std::string_view need_for(const std::string& path) const {
        const auto use = std::ranges::find(uses_, FileIdentity(path), &Use::file);
        return use != uses_.end() ? std::string_view(use->reason) : std::string_view();
    }

    /// The data files of the model that the save replaces.
    const std::vector<std::string>& own_data() const { return own_data_; }

    /// The file belongs to the model that the save replaces, and to no other.
    bool goes_with_target(const std::string& path) const {
        const auto is_it = [name = anchored(path)](const std::string& own) { return own == name; };
        return is_complete_ && std::ranges::any_of(own_data_, is_it) && stamp_of(path).is_regular &&
               need_for(path).empty();
    }

private:
    enum class Place : uint8_t { Beside, Elsewhere };

    struct Use {
        FileIdentity file;
        std::string reason;
    };

    /// False if something could not be read.
    bool read_folder(const std::string& folder, Place place) {
        Vector<std::string> names;
        bool is_read = list_folder(folder, names);
        for (const std::string& name : names) {
            const std::string path = folder + name;
            if (place == Place::Beside && stamp_of(path).is_folder) {
                read_folder(path + path_separators.back(), Place::Elsewhere);
            } else if ((place == Place::Beside || name.ends_with(".onnx")) && !leads_to_target(path)) {
                is_read = read_model(path) && is_read;
            }
        }
        return is_read;
    }

    bool read_model(const std::string& path) {
        const auto data = data_files_of(path);
        if (data && data->has_value()) {
            for (const std::string& file : **data) {
                protect_weights(file, path);
            }
        }
        return data.has_value();
    }

    std::string target_;
    std::vector<std::string> own_data_;
    std::vector<Use> uses_;
    bool is_complete_ = false;
};

}  // namespace onnxlite::detail

#endif
