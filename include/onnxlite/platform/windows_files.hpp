// Reading files and folders, for Windows. posix_files.hpp says what each operation means.
#pragma once

#ifdef _WIN32

#include <algorithm>
#include <string>
#include <utility>

#include "onnxlite/core/vector.hpp"
#include "onnxlite/platform/file_stamp.hpp"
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

inline bool is_valid(Handle handle) {
    return std::bit_cast<intptr_t>(handle) != -1;
}

inline bool has_attribute(const std::string& path, Dword wanted) {
    const Dword attributes = GetFileAttributesW(native_path(path).c_str());
    return attributes != invalid_attributes && (attributes & wanted) != 0;
}

}  // namespace windows

inline constexpr std::string_view path_separators = "/\\";
inline constexpr size_t most_bytes_per_call = size_t{1} << 24;

inline std::string system_error_text(int code) {
    constexpr windows::Dword capacity = 256;
    wchar_t message[capacity] = {};
    windows::FormatMessageW(windows::system_message_on_one_line, nullptr, static_cast<windows::Dword>(code), 0, message,
                            capacity, nullptr);
    const std::string text = windows::to_utf8(message);
    return text.empty() ? "error " + std::to_string(code) : text.substr(0, text.find_last_not_of(". ") + 1);
}

/// Others may read, rename and delete a file that is open, as on other systems.
class OpenFile {
    using Dword = windows::Dword;

public:
    OpenFile() = default;
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { close(); }

    int open_to_read(const std::string& path) { return open(path, windows::generic_read, windows::open_existing); }

    int open(const std::string& path, Dword access, Dword creation, Dword flags = 0,
             Dword sharing = windows::share_read_write_delete) {
        close();
        const std::wstring name = windows::native_path(path);
        windows::Handle opened = windows::CreateFileW(name.c_str(), access, sharing, nullptr, creation, flags, nullptr);
        handle_ = windows::is_valid(opened) ? opened : nullptr;
        return is_open() ? 0 : windows::last_error();
    }

    void close() {
        if (is_open()) {
            windows::CloseHandle(std::exchange(handle_, nullptr));
        }
    }

    bool is_open() const { return handle_ != nullptr; }
    windows::Handle handle() const { return handle_; }

    FileStamp stamp() const {
        using namespace windows;
        FileInformation facts{};
        if (!is_open() || GetFileType(handle_) != file_type_disk ||
            GetFileInformationByHandle(handle_, reinterpret_cast<::_BY_HANDLE_FILE_INFORMATION*>(&facts)) == 0) {
            return {.exists = is_open()};
        }
        const auto joined = [](Dword high, Dword low) { return uint64_t{high} << 32 | low; };
        const bool is_folder = (facts.attributes & attribute_directory) != 0;
        return {.exists = true,
                .is_regular = !is_folder,
                .is_folder = is_folder,
                .device = facts.volume,
                .index = joined(facts.index[0], facts.index[1]),
                .size = joined(facts.size[0], facts.size[1]),
                .written = joined(facts.written[1], facts.written[0])};
    }

    int map(size_t size, std::string_view& bytes) const {
        using namespace windows;
        Handle mapping = CreateFileMappingW(handle_, nullptr, page_read_only, 0, 0, nullptr);
        if (mapping == nullptr) {
            return last_error();
        }
        const void* address = MapViewOfFile(mapping, file_map_read, 0, 0, size);
        const int failure = last_error();
        CloseHandle(mapping);  // The view keeps it alive.
        if (address == nullptr) {
            return failure;
        }
        bytes = {static_cast<const char*>(address), size};
        return 0;
    }

    int read(uint64_t offset, size_t size, std::byte* to) const {
        using namespace windows;
        for (size_t done = 0; done < size;) {
            Overlapped place{{}, static_cast<Dword>(offset + done), static_cast<Dword>((offset + done) >> 32), nullptr};
            const auto wanted = static_cast<Dword>(std::min(size - done, most_bytes_per_call));
            Dword count = 0;
            const bool is_read =
                ReadFile(handle_, to + done, wanted, &count, reinterpret_cast<::_OVERLAPPED*>(&place)) != 0;
            if (!is_read || count == 0) {
                return is_read || last_error() == error_end_of_file ? -1 : last_error();
            }
            done += count;
        }
        return 0;
    }

private:
    windows::Handle handle_ = nullptr;
};

inline FileStamp stamp_of(const std::string& path) {
    OpenFile file;
    file.open(path, 0, windows::open_existing, windows::flag_backup_semantics);
    return file.stamp();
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
    OpenFile file;
    if (file.open(path, 0, open_existing, flag_backup_semantics) != 0) {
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

inline bool is_name_taken(const std::string& path) {
    return windows::GetFileAttributesW(windows::native_path(path).c_str()) != windows::invalid_attributes;
}

ONNXLITE_LAZY bool list_folder(const std::string& folder, Vector<std::string>& names) {
    using namespace windows;
    FindData entry{};
    auto* const found = reinterpret_cast<::_WIN32_FIND_DATAW*>(&entry);
    Handle listing = FindFirstFileW((native_path(folder) + L"*").c_str(), found);
    if (!is_valid(listing)) {
        return false;
    }
    for (bool has_entry = true; has_entry; has_entry = FindNextFileW(listing, found) != 0) {
        if (const std::string name = to_utf8(entry.name); name != "." && name != "..") {
            names.push_back(name);
        }
    }
    FindClose(listing);
    return true;
}

}  // namespace onnxlite::detail

#endif
