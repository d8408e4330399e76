// The bytes of a model's files, each mapped or in memory.
#pragma once

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/core/result.hpp"
#include "onnxlite/model/model_bytes.hpp"
#include "onnxlite/platform/mapped_file.hpp"

namespace onnxlite::detail {

class MappedFile;

/// Copies share the bytes.
struct HeldFile {
    ModelBytes bytes = {};
    const MappedFile* mapping = nullptr;  ///< Owned by `bytes`. Null for bytes in memory.

    Result<void> check_unchanged() const {
#if ONNXLITE_HAS_OS
        if (mapping != nullptr) {
            return mapping->check_unchanged();
        }
#endif
        return {};
    }

#if ONNXLITE_HAS_OS
    ONNXLITE_COLD static HeldFile own(const Buffer& buffer) {
        return {{{reinterpret_cast<const char*>(buffer.data()), buffer.capacity()}, std::make_shared<Buffer>(buffer)}};
    }

    ONNXLITE_COLD static Result<HeldFile> open(const std::string& path, bool reads_into_memory) {
        if (reads_into_memory) {
            const Result<Buffer> buffer = read_whole_file(path);
            return buffer ? Result<HeldFile>(own(*buffer)) : buffer.error();
        }
        Result<std::unique_ptr<MappedFile>> file = MappedFile::open(path);
        if (!file) {
            return file.error();
        }
        const MappedFile* mapped = file->get();
        return HeldFile{{mapped->bytes(), std::move(file).value()}, mapped};
    }
#endif
};

/// Files by name.
class FileTable {
public:
    struct Entry {
        ModelBytes
            name;  ///< A copy, since the model's text may lie in a mapping. Unlike a short string, it never moves.
        HeldFile file;
    };

    /// Null if there is none.
    const HeldFile* find(std::string_view name) const {
        const int index = index_.find(name);
        return index != NameMap::absent ? &entries_[index].file : nullptr;
    }

    /// The name must be new.
    ONNXLITE_COLD void add(std::string_view name, const HeldFile& file) {
        Vector<char> copy;
        copy.assign(name.data(), name.size());
        entries_.push_back({ModelBytes::own(std::move(copy)), file});
        index_.insert(entries_.back().name.view(), static_cast<int>(entries_.size()) - 1);
    }

    const Vector<Entry>& entries() const { return entries_; }

private:
    NameMap index_;
    Vector<Entry> entries_;
};

}  // namespace onnxlite::detail
