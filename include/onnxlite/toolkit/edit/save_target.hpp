// Where a save may write. The rule: it changes what no other model computes. So a file is replaced or removed only if
// it is the target, or the target's data that no other model uses.
#pragma once

#include "onnxlite/platform/write_file.hpp"
#include "onnxlite/toolkit/edit/neighbours.hpp"
#include "onnxlite/toolkit/edit/used_data.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

ONNXLITE_LAZY
class SaveTarget {
public:
    SaveTarget(std::string path, const DocumentSources<>& sources, const std::vector<UsedDataFile>& used)
        : path_(std::move(path)), sources_(sources), used_(used) {}

    std::string beside(std::string_view name) const {
        return path_.substr(0, path_.size() - file_name_of(path_).size()).append(name);
    }

    /// "m.onnx.data", and after that "m.onnx.2.data" and so on.
    std::string data_name(int number = 1) const {
        return file_name_of(path_) + (number > 1 ? "." + std::to_string(number) : "") + ".data";
    }

    Result<void> check() {
        if (stamp_of(path_).is_folder) {
            return file_error("write", path_, "it is a directory");
        }
        const auto old_data = data_files_of(path_);
        const bool is_model = old_data && old_data->has_value();
        has_old_data_ = is_model && !(*old_data)->empty();
        const std::string_view need = is_model || !is_name_taken(path_) ? "" : neighbours().need_for(path_);
        if (!need.empty()) {
            return file_error("write", path_, need);
        }
        for (const UsedDataFile& data : used_) {
            if (!data.file && would_lead_astray(data)) {
                return Error(ErrorCode::ExternalData, "cannot write ", Quoted{path_}, ": the weights in ",
                             Quoted{data.location}, " cannot be read, and there that name would be another file");
            }
            if (data.file && is_beside_link_only(data)) {
                return Error(ErrorCode::ExternalData, "cannot write ", Quoted{path_}, ": the link ",
                             Quoted{data.origin->model().path()},
                             " leads there and would keep its old weights; save to the link instead");
            }
        }
        return {};
    }

    /// The model that the save replaces has this file to itself, with nothing in it that the document does not use.
    /// A link will not do: where it may lead depends on the model's being a link too, which it then no longer is.
    bool can_keep(const UsedDataFile& data) {
        const std::string path = beside(data.location);
        const MappedFile* mapping = data.file->mapping;
        return has_old_data_ && mapping != nullptr && mapping->stamp().is_same_file(stamp_of(path)) &&
               real_path(path) == anchored(path) && neighbours().goes_with_target(path) && data.is_used_up();
    }

    /// Why the save may not write its data under that name; empty if it may.
    std::string obstacle_to(std::string_view name) {
        const std::string path = beside(name);
        if (const std::string_view need = neighbours().need_for(path); !need.empty()) {
            return std::string(need);
        }
        return is_name_taken(path) && !neighbours().goes_with_target(path) ? "a file has that name already" : "";
    }

    /// The first of the names for data that the save may write; with `must_be_new`, without replacing a file.
    std::string free_data_name(bool must_be_new = false) {
        int number = 1;
        while (!obstacle_to(data_name(number)).empty() || (must_be_new && is_name_taken(beside(data_name(number))))) {
            ++number;
        }
        return data_name(number);
    }

    /// The data of the replaced model that nothing needs afterwards, apart from `kept`. Only files that are named as a
    /// save names them count: one of another name, such as a checkpoint, may have readers that are no ONNX models.
    std::vector<std::string> leftovers(const std::vector<std::string>& kept) {
        std::vector<std::string> paths;
        for (const std::string& path : has_old_data_ ? neighbours().own_data() : std::vector<std::string>()) {
            const auto is_it = [&](const std::string& name) {
                return FileIdentity(beside(name)) == FileIdentity(path);
            };
            if (is_data_name(path) && neighbours().goes_with_target(path) && std::ranges::none_of(kept, is_it)) {
                paths.push_back(path);
            }
        }
        return paths;
    }

private:
    bool is_data_name(const std::string& path) const {
        const std::string stem = anchored(path_) + ".";
        const long number = path.starts_with(stem) ? std::strtol(path.c_str() + stem.size(), nullptr, 10) : 0;
        return path == anchored(beside(data_name(static_cast<int>(number))));
    }

    /// A reference that stays must not come to mean the weights of some other model, or the saved model itself.
    bool would_lead_astray(const UsedDataFile& data) const {
        const Model& model = data.origin->model();
        const FileIdentity there(ModelFolder(path_, true).path_of(data.location));
        if (there == FileIdentity(path_)) {
            return true;
        }
        return !model.path().empty() && stamp_of(beside(data.location)).exists &&
               !(there == FileIdentity(storage_of(model)->folder.path_of(data.location)));
    }

    /// The model was read through a link to the target, and its data lies beside that link, where no new data goes.
    bool is_beside_link_only(const UsedDataFile& data) const {
        const Model& model = data.origin->model();
        if (model.path().empty()) {
            return false;
        }
        const ModelFolder& folder = storage_of(model)->folder;
        return real_path(folder.model_path()) == anchored(path_) &&
               real_path(folder.path_of(data.location)) != real_path(ModelFolder(path_, true).path_of(data.location));
    }

    /// Reading them takes time, so a save that has no data to do with does not.
    Neighbours<>& neighbours() {
        if (!neighbours_) {
            neighbours_ = std::make_unique<Neighbours<>>(path_);
            protect_sources();
        }
        return *neighbours_;
    }

    void protect_sources() {
        for (const EditOrigin* origin : sources_.origins()) {
            const Model& model = origin->model();
            if (model.path().empty() || neighbours_->leads_to_target(storage_of(model)->folder.model_path())) {
                continue;
            }
            neighbours_->protect(storage_of(model)->folder.model_path(),
                                 Error(ErrorCode::Io, "it is the model that was read"));
            for (const std::string& path : model.data_paths()) {
                neighbours_->protect_weights(path, std::string(model.path()));
            }
        }
        for (const UsedDataFile& data : used_) {
            if (!data.file) {
                neighbours_->protect(beside(data.location),
                                     Error(ErrorCode::Io, "weights that cannot be read have that name"));
            }
        }
    }

    std::string path_;
    const DocumentSources<>& sources_;
    const std::vector<UsedDataFile>& used_;
    std::unique_ptr<Neighbours<>> neighbours_;
    bool has_old_data_ = false;
};

}  // namespace onnxlite::detail

#endif
