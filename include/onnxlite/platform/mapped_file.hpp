// A read-only file mapping that can tell whether its file has been written to. Paths are UTF-8.
#pragma once

#include "onnxlite/platform/read_file.hpp"

#if ONNXLITE_HAS_OS

#include <atomic>
#include <memory>
#include <string>

namespace onnxlite::detail {

class MappedFile {
public:
    MappedFile() = default;
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    ~MappedFile() {
        if (!bytes_.empty()) {
            unmap_file(bytes_);
        }
        --mapped_count;
    }

    ONNXLITE_COLD static Result<std::unique_ptr<MappedFile>> open(const std::string& path) {
        auto mapped = std::make_unique<MappedFile>();
        const Result<FileStamp> stamp = open_regular_file(path, mapped->file_);
        if (!stamp) {
            return stamp.error();
        }
        const auto size = static_cast<size_t>(stamp->size);
        if (const int failure = size > 0 ? mapped->file_.map(size, mapped->bytes_) : 0; failure != 0) {
            return file_error("open", path, system_error_text(failure));
        }
        mapped->stamp_ = *stamp;
        mapped->path_ = anchored(path);
        if (!mapped->stays_open_) {
            mapped->file_.close();
        }
        return mapped;
    }

    std::string_view bytes() const { return bytes_; }
    const FileStamp& stamp() const { return stamp_; }

    bool holds(std::string_view part) const { return offset_of(part) < bytes_.size(); }

    /// Call it before reading `bytes`, since reading past the end of a file that was shortened ends the process.
    /// Renaming or deleting the file is no change: the mapping keeps the old bytes.
    ONNXLITE_COLD Result<void> check_unchanged() const {
        if (has_changed()) {
            return Error(ErrorCode::Io, "the file ", Quoted{path_},
                         " has changed since the model was opened; open the model again");
        }
        return {};
    }

    /// Lets the system take back the pages of a part of `bytes`. They come back when read again.
    void release_pages(std::string_view part) const { release_mapped_pages(part); }

    /// Copies a part of `bytes`, without bringing its pages into this process.
    ONNXLITE_COLD Result<void> copy(std::string_view part, std::byte* to) const {
        if (file_.is_open()) {
            const int failure = file_.read(offset_of(part), part.size(), to);
            return failure == 0 ? Result<void>() : read_error(path_, failure);
        }
        constexpr size_t step = size_t{1} << 20;
        for (size_t done = 0; done < part.size(); done += step) {
            part.copy(reinterpret_cast<char*>(to + done), step, done);
            release_pages(part.substr(done, step));
        }
        return {};
    }

private:
    // A model may have a file for each tensor, and a process may have few open. The others are watched by name.
    static constexpr int most_open_files = 128;
    static inline std::atomic<int> mapped_count = 0;

    size_t offset_of(std::string_view part) const {
        return reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(bytes_.data());
    }

    bool has_changed() const {
        const FileStamp now = file_.is_open() ? file_.stamp() : stamp_of(path_);
        if (!now.is_same_file(stamp_)) {
            return false;
        }
        if (now.size != stamp_.size || now.written != stamp_.written) {
            return true;
        }
        // `cp -p` can put the old time back. It shows as a touch that no new name or permission explains.
        return now.touched != stamp_.touched && now.standing == stamp_.standing && stamp_of(path_).is_same_file(now);
    }

    bool stays_open_ = ++mapped_count <= most_open_files;
    OpenFile file_;
    FileStamp stamp_;
    std::string path_;
    std::string_view bytes_;
};

}  // namespace onnxlite::detail

#endif
