// Which parts of which data files a document still refers to.
#pragma once

#include <algorithm>
#include <map>

#include "onnxlite/toolkit/edit/sources.hpp"

namespace onnxlite::detail {

struct UsedDataFile {
    EditOrigin* origin = nullptr;
    std::string_view location = {};
    Result<HeldFile> file = HeldFile();
    std::vector<std::string_view> parts = {};

    /// It holds nothing but these parts, and the zeros that align them.
    ONNXLITE_LAZY bool is_used_up() const {
        constexpr size_t most_padding = 65536;  // What onnx aligns to.
        const std::string_view bytes = file->bytes.view();
        std::vector<std::string_view> sorted = parts;
        sorted.push_back(bytes.substr(bytes.size()));
        std::sort(sorted.begin(), sorted.end(), [](auto a, auto b) { return a.data() < b.data(); });
        size_t end = 0;
        for (const std::string_view part : sorted) {
            const auto start = static_cast<size_t>(part.data() - bytes.data());
            const std::string_view gap = bytes.substr(end, start > end ? start - end : 0);
            if (gap.size() >= most_padding || gap.find_first_not_of('\0') != std::string_view::npos) {
                return false;
            }
            end = std::max(end, start + part.size());
        }
        return true;
    }
};

ONNXLITE_LAZY std::vector<UsedDataFile> used_data_files(const DocumentSources<>& sources) {
    std::vector<UsedDataFile> files;
    std::map<std::pair<const EditOrigin*, std::string_view>, size_t> places;
    const auto note = [&](const StoredTensorView& stored, EditOrigin* origin) {
        if (!lies_in_data_file(stored)) {
            return;
        }
        const std::string_view location = location_of(stored);
        const auto [place, is_new] = places.emplace(std::pair(origin, location), files.size());
        if (is_new) {
            files.push_back({origin, location, origin->data_file(location)});
        }
        UsedDataFile& used = files[place->second];
        StoredElements elements;
        if (Error error; used.file && elements.open(stored, origin->external(), error)) {
            used.parts.push_back(elements.raw());
        }
    };
    for (const edit::Initializer* tensor : sources.tensors()) {
        const EditSource& source = tensor->stored.source;
        note(stored_view(*tensor), source.origin.get());
        if (tensor->stored.is_sparse) {
            note(SparseTensorView(Message(source.bytes)).indices(), source.origin.get());
        }
    }
    return files;
}

}  // namespace onnxlite::detail
