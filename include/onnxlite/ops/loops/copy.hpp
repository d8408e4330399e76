// Copies and fills of bytes at any alignment: single runs, and planes of evenly spaced runs.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// One loop of a copy. The steps are in bytes, and may be negative; a step of 0 repeats the source.
struct CopyAxis {
    int64_t size = 1;
    int64_t from = 0;
    int64_t to = 0;
};

/// Two loops around the copy of `unit` contiguous bytes.
struct CopyPlane {
    CopyAxis rows;
    CopyAxis columns;
    int64_t unit = 0;
};

using PlaneCopier = void (*)(std::byte* to, const std::byte* from, const CopyPlane& plane);

/// Moving a byte takes about as long as this many multiply-adds.
inline constexpr int64_t copy_cost_per_byte = 2;

/// For `Part` to twice as many bytes: the two moves overlap.
template <size_t Part>
ONNXLITE_ALWAYS_INLINE void copy_both_ends(std::byte* to, const std::byte* from, size_t bytes) {
    std::memcpy(to, from, Part);
    std::memcpy(to + bytes - Part, from + bytes - Part, Part);
}

/// `memcpy` without the cost of a call for a short run.
ONNXLITE_ALWAYS_INLINE void copy_run(std::byte* to, const std::byte* from, int64_t count) {
    const auto bytes = static_cast<size_t>(count);
    if (!ONNXLITE_HAS_OS || count > 64) {
        if (count > 0) {
            std::memcpy(to, from, bytes);
        }
    } else if (bytes > 32) {
        copy_both_ends<32>(to, from, bytes);
    } else if (bytes >= 16) {
        copy_both_ends<16>(to, from, bytes);
    } else if (bytes >= 8) {
        copy_both_ends<8>(to, from, bytes);
    } else if (bytes >= 4) {
        copy_both_ends<4>(to, from, bytes);
    } else if (bytes >= 2) {
        copy_both_ends<2>(to, from, bytes);
    } else if (bytes == 1) {
        *to = *from;
    }
}

/// Writes `count` copies of the `unit` bytes at `value`.
template <class = void>
ONNXLITE_NOINLINE void fill_units(std::byte* to, const std::byte* value, int64_t unit, int64_t count) {
    constexpr int64_t word_bytes = 8;
    constexpr int64_t cached_bytes = 4096;
    const int64_t total = unit * count;
    int64_t done = std::min(unit, total);
    copy_run(to, value, done);
    if (total >= word_bytes && (unit == 1 || unit == 2 || unit == 4 || unit == word_bytes)) {
        uint64_t word = 0;
        for (int64_t i = 0; i < unit; ++i) {
            word |= static_cast<uint64_t>(value[i]) << (8 * i);
        }
        for (int64_t bits = 8 * unit; bits < 64; bits *= 2) {
            word |= word << bits;
        }
        for (done = 0; done + word_bytes <= total && done < 256; done += word_bytes) {
            std::memcpy(to + done, &word, sizeof word);
        }
    }
    // Doubles what is there, until the part that is read again would no longer stay in the cache.
    for (int64_t part = done; done < total; part = done <= cached_bytes ? done : part) {
        const int64_t bytes = std::min(part, total - done);
        copy_run(to + done, to, bytes);
        done += bytes;
    }
}

template <size_t Unit>
ONNXLITE_NOINLINE void copy_plane_of(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    // Where the columns are far apart, the next row finds the cache lines of one band still there.
    constexpr int64_t band = 256;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    for (int64_t first = 0; first < columns.size; first += band) {
        const int64_t count = std::min(band, columns.size - first);
        for (int64_t row = 0; row < rows.size; ++row) {
            std::byte* out = to + row * rows.to + first * columns.to;
            const std::byte* in = from + row * rows.from + first * columns.from;
            int64_t column = 0;
            for (; column + 2 <= count; column += 2) {
                std::memcpy(out + column * columns.to, in + column * columns.from, Unit);
                std::memcpy(out + (column + 1) * columns.to, in + (column + 1) * columns.from, Unit);
            }
            if (column < count) {
                std::memcpy(out + column * columns.to, in + column * columns.from, Unit);
            }
        }
    }
}

/// Collects words of four bytes into contiguous rows of at least four. One store for each four saves most of the time.
template <class = void>
ONNXLITE_NOINLINE void copy_spaced_words(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t group = 4;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    for (int64_t row = 0; row < rows.size; ++row) {
        for (int64_t next = 0; next < columns.size; next += group) {
            const int64_t column = std::min(next, columns.size - group);
            const auto word = [&](int64_t i) {
                uint32_t bits = 0;
                std::memcpy(&bits, from + row * rows.from + (column + i) * columns.from, sizeof bits);
                return bits;
            };
            const uint32_t words[group] = {word(0), word(1), word(2), word(3)};
            std::memcpy(to + row * rows.to + column * 4, words, sizeof words);
        }
    }
}

template <class = void>
ONNXLITE_NOINLINE void copy_plane_of_runs(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    const auto [rows, columns, unit] = plane;
    for (int64_t row = 0; row < rows.size; ++row) {
        std::byte* out = to + row * rows.to;
        const std::byte* in = from + row * rows.from;
        for (int64_t column = 0; column < columns.size; ++column) {
            copy_run(out + column * columns.to, in + column * columns.from, unit);
        }
    }
}

template <class = void>
void copy_plane(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t worth_filling = 16;
    if (plane.columns.from == 0 && plane.columns.to == plane.unit && plane.columns.size >= worth_filling) {
        for (int64_t row = 0; row < plane.rows.size; ++row) {
            fill_units(to + row * plane.rows.to, from + row * plane.rows.from, plane.unit, plane.columns.size);
        }
    } else if (ONNXLITE_HAS_OS && plane.unit == 4 && plane.columns.to == 4 && plane.columns.size >= 4) {
        copy_spaced_words(to, from, plane);
    } else if (plane.unit == 4) {
        copy_plane_of<4>(to, from, plane);
    } else if (ONNXLITE_HAS_OS && plane.unit == 8) {
        copy_plane_of<8>(to, from, plane);
    } else if (ONNXLITE_HAS_OS && plane.unit == 1) {
        copy_plane_of<1>(to, from, plane);
    } else {
        copy_plane_of_runs(to, from, plane);
    }
}

/// Whether a copy of that many bytes is worth sharing among threads.
inline bool is_shared_copy(const Workers& workers, int64_t bytes) {
    return ONNXLITE_HAS_OS && workers.count > 1 && bytes >= 65536;
}

template <class = void>
ONNXLITE_NOINLINE void copy_rows_shared(const Workers& workers, std::byte* to, const std::byte* from,
                                        const CopyAxis& rows, int64_t bytes) {
    constexpr int64_t page = 4096;
    const bool splits_rows = rows.size * page >= bytes;
    const int64_t items = splits_rows ? rows.size : (bytes + page - 1) / page;
    workers.for_ranges(items, rows.size * bytes / items * copy_cost_per_byte, [&](int64_t begin, int64_t end, int) {
        if (splits_rows) {
            copy_plane(to + begin * rows.to, from + begin * rows.from, {{}, {end - begin, rows.from, rows.to}, bytes});
        } else {
            copy_plane(to + begin * page, from + begin * page, {{}, rows, std::min(end * page, bytes) - begin * page});
        }
    });
}

/// Copies `bytes` from each row.
template <class = void>
void copy_rows(const Workers& workers, std::byte* to, const std::byte* from, const CopyAxis& rows, int64_t bytes) {
    if (is_shared_copy(workers, rows.size * bytes)) {
        copy_rows_shared(workers, to, from, rows, bytes);
    } else if (rows.size == 1) {
        copy_run(to, from, bytes);
    } else if (bytes > 0) {
        copy_plane(to, from, {{}, rows, bytes});
    }
}

}  // namespace onnxlite::detail
