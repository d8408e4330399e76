// The few functions of Windows that the library calls. <windows.h> would bring tens of thousands of macros into the
// user's file, so they are declared here, with the same types: that header may come before or after.
#pragma once

#ifdef _WIN32

struct HINSTANCE__;
struct _BY_HANDLE_FILE_INFORMATION;
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
struct _WIN32_FIND_DATAW;

#include <cstdarg>

namespace onnxlite::detail::windows {

using Handle = void*;
using Dword = unsigned long;
#ifdef _WIN64
using Size = unsigned long long;
using Procedure = long long(__stdcall*)();
#else
using Size = unsigned long;
using Procedure = int(__stdcall*)();
#endif

#define ONNXLITE_WINDOWS_CALL(result) extern "C" __declspec(dllimport) result __stdcall  // NOLINT(*-parentheses)

ONNXLITE_WINDOWS_CALL(int) CloseHandle(Handle);
ONNXLITE_WINDOWS_CALL(Handle) CreateFileMappingW(Handle, ::_SECURITY_ATTRIBUTES*, Dword, Dword, Dword, const wchar_t*);
ONNXLITE_WINDOWS_CALL(Handle) CreateFileW(const wchar_t*, Dword, Dword, ::_SECURITY_ATTRIBUTES*, Dword, Dword, Handle);
ONNXLITE_WINDOWS_CALL(int) CreateHardLinkW(const wchar_t*, const wchar_t*, ::_SECURITY_ATTRIBUTES*);
ONNXLITE_WINDOWS_CALL(int) FindClose(Handle);
ONNXLITE_WINDOWS_CALL(Handle) FindFirstFileW(const wchar_t*, ::_WIN32_FIND_DATAW*);
ONNXLITE_WINDOWS_CALL(int) FindNextFileW(Handle, ::_WIN32_FIND_DATAW*);
ONNXLITE_WINDOWS_CALL(int) FlushFileBuffers(Handle);
ONNXLITE_WINDOWS_CALL(Dword) FormatMessageW(Dword, const void*, Dword, Dword, wchar_t*, Dword, std::va_list*);
ONNXLITE_WINDOWS_CALL(Dword) GetFileAttributesW(const wchar_t*);
ONNXLITE_WINDOWS_CALL(int) GetFileInformationByHandle(Handle, ::_BY_HANDLE_FILE_INFORMATION*);
ONNXLITE_WINDOWS_CALL(Dword) GetFileType(Handle);
ONNXLITE_WINDOWS_CALL(Dword) GetFinalPathNameByHandleW(Handle, wchar_t*, Dword, Dword);
ONNXLITE_WINDOWS_CALL(Dword) GetFullPathNameW(const wchar_t*, Dword, wchar_t*, wchar_t**);
ONNXLITE_WINDOWS_CALL(Dword) GetLastError();
ONNXLITE_WINDOWS_CALL(Procedure) GetProcAddress(::HINSTANCE__*, const char*);
ONNXLITE_WINDOWS_CALL(::HINSTANCE__*) LoadLibraryExA(const char*, Handle, Dword);
ONNXLITE_WINDOWS_CALL(void*) MapViewOfFile(Handle, Dword, Dword, Dword, Size);
ONNXLITE_WINDOWS_CALL(int) MoveFileExW(const wchar_t*, const wchar_t*, Dword);
ONNXLITE_WINDOWS_CALL(int) MultiByteToWideChar(unsigned, Dword, const char*, int, wchar_t*, int);
ONNXLITE_WINDOWS_CALL(int) ReadFile(Handle, void*, Dword, Dword*, ::_OVERLAPPED*);
ONNXLITE_WINDOWS_CALL(int) UnmapViewOfFile(const void*);
ONNXLITE_WINDOWS_CALL(int) VirtualUnlock(void*, Size);
ONNXLITE_WINDOWS_CALL(int) WideCharToMultiByte(unsigned, Dword, const wchar_t*, int, char*, int, const char*, int*);
ONNXLITE_WINDOWS_CALL(int) WriteFile(Handle, const void*, Dword, Dword*, ::_OVERLAPPED*);

#undef ONNXLITE_WINDOWS_CALL

// The layouts of the structures that are only named above. A pair has its low half first in a time, and else last.
struct FileInformation {
    Dword attributes;
    Dword created[2], accessed[2], written[2];
    Dword volume;
    Dword size[2];
    Dword links;
    Dword index[2];
};

struct Overlapped {
    Size internal[2];
    Dword offset_low, offset_high;
    Handle event;
};

struct FindData {
    Dword unused[11];
    wchar_t name[260];
    wchar_t short_name[14];
};

// The constants of the Windows SDK, under names that are not its macros.
inline constexpr Dword generic_read = 0x80000000;
inline constexpr Dword generic_write = 0x40000000;
inline constexpr Dword delete_access = 0x00010000;
inline constexpr Dword share_nothing = 0;
inline constexpr Dword share_read_write_delete = 7;
inline constexpr Dword create_new = 1;
inline constexpr Dword open_existing = 3;
inline constexpr Dword flag_backup_semantics = 0x02000000;    // Lets a folder be opened.
inline constexpr Dword flag_open_reparse_point = 0x00200000;  // A link is not followed.
inline constexpr Dword flag_delete_on_close = 0x04000000;
inline constexpr Dword attribute_read_only = 0x01;
inline constexpr Dword attribute_directory = 0x10;
inline constexpr Dword invalid_attributes = 0xFFFFFFFF;
inline constexpr Dword file_type_disk = 1;
inline constexpr Dword page_read_only = 2;
inline constexpr Dword file_map_read = 4;
inline constexpr Dword load_from_default_folders = 0x1000;
inline constexpr Dword move_replace_existing = 1;
inline constexpr Dword move_write_through = 8;
inline constexpr Dword system_message_on_one_line = 0x1000 | 0x200 | 0xFF;
inline constexpr unsigned code_page_utf8 = 65001;
inline constexpr int error_end_of_file = 38;
inline constexpr int error_file_exists = 80;

}  // namespace onnxlite::detail::windows

#endif
