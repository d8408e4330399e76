// Writing files, for Windows. posix_writing.hpp says what each operation means.
#pragma once

#include "onnxlite/platform/paths.hpp"

#ifdef _WIN32

#include <span>

namespace onnxlite::detail {
namespace windows {

inline int write_all(const OpenFile& file, std::span<const std::string_view> pieces) {
    for (std::string_view piece : pieces) {
        while (!piece.empty()) {
            const auto count = static_cast<Dword>(std::min(piece.size(), most_bytes_per_call));
            Dword written = 0;
            if (WriteFile(file.handle(), piece.data(), count, &written, nullptr) == 0) {
                return last_error();
            }
            piece.remove_prefix(written);
        }
    }
    return 0;
}

inline int move_file(const std::string& from, const std::string& to, Dword flags = 0) {
    const std::wstring source = native_path(from);
    const std::wstring target = native_path(to);
    return MoveFileExW(source.c_str(), target.c_str(), flags | move_write_through) != 0 ? 0 : last_error();
}

}  // namespace windows

inline bool is_stream(const std::string& path) {
    return windows::native_path(path).starts_with(windows::device_prefix);
}

inline int write_to_stream(const std::string& path, std::span<const std::string_view> pieces) {
    OpenFile stream;
    const int failure = stream.open(path, windows::generic_write, windows::open_existing);
    return failure != 0 ? failure : windows::write_all(stream, pieces);
}

/// Unlike DeleteFileW, this also takes a file that is mapped, once the last view of it is gone.
inline void remove_file(const std::string& path) {
    using namespace windows;
    OpenFile().open(path, delete_access, open_existing, flag_delete_on_close | flag_open_reparse_point);
}

/// Its hidden name is abandoned when nobody has it open.
ONNXLITE_LAZY
class StagedFile {
public:
    StagedFile() = default;
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    ~StagedFile() {
        if (!partial_.empty()) {
            remove_file(partial_);
        }
    }

    int write(const std::string& like, std::span<const std::string_view> pieces) {
        using namespace windows;
        constexpr int most_writers = 1000;
        int failure = error_file_exists;
        for (int slot = 0; slot < most_writers && failure == error_file_exists; ++slot) {
            std::string name = folder_of(like) + ".onnxlite-partial-" + std::to_string(slot);
            OpenFile().open(name, delete_access, open_existing, flag_delete_on_close, share_nothing);
            failure = file_.open(name, generic_write, create_new);
            if (failure == 0) {
                partial_ = std::move(name);
            }
        }
        failure = failure != 0 ? failure : write_all(file_, pieces);
        return failure != 0 || FlushFileBuffers(file_.handle()) != 0 ? failure : last_error();
    }

    int link_as(const std::string& path) const {
        using namespace windows;
        const std::wstring existing = native_path(partial_);
        return CreateHardLinkW(native_path(path).c_str(), existing.c_str(), nullptr) != 0 ? 0 : last_error();
    }

    int create(const std::string& path) { return finish(windows::move_file(partial_, path)); }

    int replace(const std::string& path) {
        using namespace windows;
        const int refusal = move_file(partial_, path, move_replace_existing);
        const bool is_final = refusal == 0 || has_attribute(path, attribute_directory | attribute_read_only);
        return finish(is_final ? refusal : replace_mapped(path, refusal));
    }

private:
    int finish(int failure) {
        if (failure == 0) {
            partial_.clear();
            file_.close();
        }
        return failure;
    }

    /// A file that is mapped cannot be overwritten, but it can step aside until the new one is in place.
    int replace_mapped(const std::string& path, int refusal) const {
        constexpr int most_attempts = 100;  // The names of earlier versions stay taken while those are mapped.
        for (int attempt = 0; attempt < most_attempts; ++attempt) {
            const std::string aside = partial_ + "-old-" + std::to_string(attempt);
            if (windows::move_file(path, aside) != 0) {
                continue;
            }
            const int failure = windows::move_file(partial_, path);
            if (failure == 0) {
                remove_file(aside);
            } else {
                windows::move_file(aside, path);
            }
            return failure;
        }
        return refusal;
    }

    OpenFile file_;
    std::string partial_;
};

}  // namespace onnxlite::detail

#endif
