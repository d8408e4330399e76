// Gets the pages under a large buffer in the quickest way.
#pragma once

#include <algorithm>

#include "onnxlite/platform/clock.hpp"
#include "onnxlite/platform/pages.hpp"

#ifdef __linux__
#include <ctime>
#endif

namespace onnxlite::detail {

inline constexpr size_t huge_page = size_t{1} << 21;

#if defined(__linux__) && defined(MADV_HUGEPAGE)

/// A huge page usually comes in a tenth of the time that its 512 small ones would take. But a virtual machine may have
/// given its free ones back to the host, and then each takes eight times as long as those. Only asking for one tells,
/// so the process remembers a slow one for a moment.
class HugePages {
public:
    /// For a single page, the gain is not worth the risk.
    static bool are_worth_asking_for(size_t bytes) { return bytes >= 2 * huge_page && seconds() >= slow_until; }

    /// False if it was slow.
    static bool fetch(std::byte* page) {
        constexpr double slow_seconds = 0.002;
        constexpr int remembered_seconds = 2;
        const double start = processor_seconds();
        populate(page, huge_page);
        if (processor_seconds() - start < slow_seconds) {
            return true;
        }
        slow_until = seconds() + remembered_seconds;
        return false;
    }

    static void populate(std::byte* pages, size_t size) {
        constexpr int populate_write = 23;  // Headers before Linux 5.14 lack the name, and such kernels refuse it.
        ::madvise(pages, size, populate_write);
    }

private:
    static int seconds() { return static_cast<int>(steady_seconds()); }

    /// Unlike the time of day, it leaves out other processes' turns.
    static double processor_seconds() {
        timespec time{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }

    static inline std::atomic<int> slow_until = 0;
};

/// A buffer that is about to be filled from its start. Fetching changes no byte.
class FillingBuffer {
public:
    explicit FillingBuffer(uint64_t bytes)
        : buffer(BufferHeader::create(bytes, alignment_for(bytes))),
          end_(buffer.capacity() / huge_page * huge_page),
          is_huge_(end_ > 0 && HugePages::are_worth_asking_for(end_)) {
        if (end_ > 0) {
            ::madvise(buffer.data(), end_, is_huge_ ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        }
    }

    /// Gets the pages under the first bytes. Even for small ones, one call is quicker than a fault for each.
    ONNXLITE_COLD void fetch(size_t bytes) {
        fetch_huge_pages(bytes);
        const size_t wanted = std::min(round_up(bytes, stride), buffer.capacity() / stride * stride);
        if (wanted > fetched_ && alignment_for(buffer.capacity()) >= stride) {
            HugePages::populate(buffer.data() + fetched_, wanted - fetched_);
            fetched_ = wanted;
        }
    }

    const Buffer buffer;  ///< Converts to false if there is not enough memory.

private:
    static constexpr size_t stride = size_t{1} << 16;  // A multiple of any small page.

    static size_t alignment_for(uint64_t bytes) {
        if (bytes >= huge_page) {
            return huge_page;
        }
        return bytes >= 4 * stride ? stride : buffer_alignment;
    }

    /// Stops where they turn out to be slow. The rest of the buffer then gets small ones.
    void fetch_huge_pages(size_t bytes) {
        for (; is_huge_ && fetched_ < std::min(bytes, end_); fetched_ += huge_page) {
            is_huge_ = HugePages::fetch(buffer.data() + fetched_);
            if (!is_huge_) {
                ::madvise(buffer.data() + fetched_, end_ - fetched_, MADV_NOHUGEPAGE);
            }
        }
    }

    size_t end_;  // Of the huge pages that it fills.
    bool is_huge_;
    size_t fetched_ = 0;
};

#else

class FillingBuffer {
public:
    explicit FillingBuffer(uint64_t bytes) : buffer(Buffer::allocate(bytes)) {}

    static void fetch(size_t /*bytes*/) {}

    const Buffer buffer;
};

#endif

/// The first pages show whether huge ones are quick. The others wait until they are touched, which they may never be.
ONNXLITE_COLD inline Buffer allocate_in_huge_pages(uint64_t bytes) {
    FillingBuffer filling(bytes);
    filling.fetch(std::min(filling.buffer.capacity(), 16 * huge_page));
    return filling.buffer;
}

}  // namespace onnxlite::detail
