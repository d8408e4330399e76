// The operations on files, for Windows. posix_files.hpp says what each means.
#pragma once

#ifdef _WIN32

#include <algorithm>
#include <span>
#include <string>

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/windows_api.hpp"

namespace onnxlite::detail {
namespace windows {

inline int last_error() {
    return static_cast<int>(GetLastError());
}

inline std::string to_utf8(std::wstring_view wide) {
    std::string text(3 * wide.size(), '\0');
    const int length = WideCharToMultiByte(code_page_utf8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                           static_cast<int>(text.size()), nullptr, nullptr);
    return text.substr(0, static_cast<size_t>(length));
}

inline std::wstring from_utf8(std::string_view text) {
    std::wstring wide(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
    const int length = MultiByteToWideChar(code_page_utf8, 0, text.data(), size, wide.data(), size);
    return wide.substr(0, static_cast<size_t>(length));
}

/// Calls a function that fills a buffer with a path, or says how large it has to be. Empty if it fails.
template <class Fill>
std::wstring path_from(const Fill& fill) {
    std::wstring path(fill(nullptr, Dword{0}), L'\0');
    const Dword length = fill(path.data(), static_cast<Dword>(path.size()));
    return path.substr(0, length < path.size() ? length : 0);
}

inline constexpr std::wstring_view long_prefix = LR"(\\?\)";
inline constexpr std::wstring_view long_network_prefix = LR"(\\?\UNC\)";
inline constexpr std::wstring_view network_prefix = LR"(\\)";
inline constexpr std::wstring_view device_prefix = LR"(\\.\)";

/// The absolute form of a path, with the prefix that lifts the limit of 260 characters.
inline std::wstring native_path(const std::string& path) {
    const std::wstring wide = from_utf8(path);
    std::wstring full =
        path_from([&](wchar_t* to, Dword size) { return GetFullPathNameW(wide.c_str(), size, to, nullptr); });
    if (full.empty() || full.starts_with(long_prefix) || full.starts_with(device_prefix)) {
        return full;
    }
    const bool is_remote = full.starts_with(network_prefix);
    return std::wstring(is_remote ? long_network_prefix : long_prefix) + full.substr(is_remote ? 2 : 0);
}

/// Others may read, rename and delete a file that is open, as on other systems.
class File {
public:
    File(const std::string& path, Dword access, Dword creation, Dword flags = 0) {
        const std::wstring name = native_path(path);
        handle_ = CreateFileW(name.c_str(), access, share_read_write_delete, nullptr, creation, flags, nullptr);
        failure_ = std::bit_cast<intptr_t>(handle_) == -1 ? last_error() : 0;
    }

    File(const File&) = delete;
    File& operator=(const File&) = delete;

    ~File() {
        if (failure_ == 0) {
            CloseHandle(handle_);
        }
    }

    Handle handle() const { return handle_; }
    int failure() const { return failure_; }

private:
    Handle handle_ = nullptr;
    int failure_ = 0;
};

inline bool has_attribute(const std::string& path, Dword wanted) {
    const Dword attributes = GetFileAttributesW(native_path(path).c_str());
    return attributes != invalid_attributes && (attributes & wanted) != 0;
}

inline int move_file(const std::string& from, const std::string& to, Dword flags) {
    const std::wstring source = native_path(from);
    const std::wstring target = native_path(to);
    return MoveFileExW(source.c_str(), target.c_str(), flags) != 0 ? 0 : last_error();
}

}  // namespace windows

inline constexpr std::string_view path_separators = "/\\";
inline constexpr int file_exists_code = windows::error_file_exists;

inline std::string system_error_text(int code) {
    constexpr windows::Dword capacity = 256;
    wchar_t message[capacity] = {};
    windows::FormatMessageW(windows::system_message_on_one_line, nullptr, static_cast<windows::Dword>(code), 0, message,
                            capacity, nullptr);
    const std::string text = windows::to_utf8(message);
    return text.empty() ? "error " + std::to_string(code) : text.substr(0, text.find_last_not_of(". ") + 1);
}

inline std::string map_file(const std::string& path, std::string_view& bytes) {
    using namespace windows;
    const File file(path, generic_read, open_existing);
    if (file.failure() != 0) {
        return has_attribute(path, attribute_directory) ? "it is a directory" : system_error_text(file.failure());
    }
    if (GetFileType(file.handle()) != file_type_disk) {
        return "it is not a regular file";
    }
    Dword high = 0;
    const Dword low = GetFileSize(file.handle(), &high);
    if (low == 0 && high == 0) {
        return {};
    }
    Handle mapping = CreateFileMappingW(file.handle(), nullptr, page_read_only, 0, 0, nullptr);
    if (mapping == nullptr) {
        return system_error_text(last_error());
    }
    const void* address = MapViewOfFile(mapping, file_map_read, 0, 0, 0);
    const int failure = last_error();
    CloseHandle(mapping);  // The view keeps it alive.
    if (address == nullptr) {
        return system_error_text(failure);
    }
    bytes = {static_cast<const char*>(address), static_cast<size_t>(uint64_t{high} << 32 | low)};
    return {};
}

inline void unmap_file(std::string_view bytes) {
    windows::UnmapViewOfFile(bytes.data());
}

/// Unlocking pages that are not locked takes them out of the working set.
inline void release_mapped_pages(std::string_view part) {
    windows::VirtualUnlock(const_cast<char*>(part.data()), part.size());
}

inline std::string real_path(const std::string& path) {
    using namespace windows;
    const File file(path, 0, open_existing, flag_backup_semantics);
    if (file.failure() != 0) {
        return {};
    }
    std::wstring real =
        path_from([&](wchar_t* to, Dword size) { return GetFinalPathNameByHandleW(file.handle(), to, size, 0); });
    if (real.empty()) {
        real = native_path(path);  // Some virtual drives cannot tell.
    }
    if (real.starts_with(long_network_prefix)) {
        return to_utf8(std::wstring(network_prefix) + real.substr(long_network_prefix.size()));
    }
    return to_utf8(real.substr(real.starts_with(long_prefix) ? long_prefix.size() : 0));
}

inline bool is_device_or_pipe(const std::string& path) {
    return windows::native_path(path).starts_with(windows::device_prefix);
}

inline int write_to_file(const std::string& path, bool is_new, std::span<const std::string_view> pieces) {
    using namespace windows;
    const File file(path, generic_write, is_new ? create_new : open_existing);
    if (file.failure() != 0) {
        return file.failure();
    }
    constexpr size_t most_at_once = size_t{1} << 24;
    for (std::string_view piece : pieces) {
        while (!piece.empty()) {
            const auto count = static_cast<Dword>(std::min(piece.size(), most_at_once));
            Dword written = 0;
            if (WriteFile(file.handle(), piece.data(), count, &written, nullptr) == 0) {
                return last_error();
            }
            piece.remove_prefix(written);
        }
    }
    return 0;
}

/// Unlike DeleteFileW, this also takes a file that is mapped, once the last view of it is gone.
inline void remove_file(const std::string& path) {
    const windows::File doomed(path, windows::delete_access, windows::open_existing, windows::flag_delete_on_close);
}

/// A file that is mapped cannot be overwritten, but it can step aside until the new one is in place.
inline int replace_file(const std::string& from, const std::string& to) {
    using namespace windows;
    const int refusal = move_file(from, to, move_replace_existing);
    if (refusal == 0 || has_attribute(to, attribute_directory | attribute_read_only)) {
        return refusal;
    }
    constexpr int most_attempts = 100;  // The names of earlier versions stay taken while those are mapped.
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const std::string aside = from + "-old-" + std::to_string(attempt);
        if (move_file(to, aside, 0) != 0) {
            continue;
        }
        const int failure = move_file(from, to, 0);
        if (failure == 0) {
            remove_file(aside);
        } else {
            move_file(aside, to, 0);
        }
        return failure;
    }
    return refusal;
}

}  // namespace onnxlite::detail

#endif
