// PagedCache: the keys or the values of an attention layer, kept between runs in pages that never move.
#pragma once

#include <cstring>
#include <memory>

#include "onnxlite/core/buffer.hpp"
#include "onnxlite/core/result.hpp"

namespace onnxlite::detail {

class PagedCache;

/// What takes the place of a cache's pages on a device. Copies of the cache share it, as they would the pages.
class DeviceRows {
public:
    virtual ~DeviceRows() = default;

    /// Writes the rows that `paged` has pages for. Any thread may call it.
    virtual Result<void> copy_into(const PagedCache& paged) const = 0;
};

/// It stands for a tensor of [batch, heads, length, depth]. A page has `page_rows` positions of one sequence, in a
/// block for each head. Growing adds pages, so it copies nothing and the memory follows the length.
///
/// A copy shares the pages and yet never changes, since a row of a page is written only once: to write it again, a
/// cache takes a copy of that page. A run therefore works on a copy of the state, and its `Outputs` may keep that.
///
/// A cache that has moved to a device has no pages. It only counts its rows, and the device's steps keep those
/// promises.
class PagedCache {
public:
    static constexpr int64_t page_rows = 64;

    struct Format {
        /// A block is [depth, page_rows] and not the reverse. For keys, a vector of scores then needs no sum across
        /// its lanes.
        bool is_transposed = false;
        bool is_half = false;
        int64_t most_bytes = 0;
    };

    PagedCache() = default;
    explicit PagedCache(const Format& format) : format_(format) {}

    /// One that is made without a format stands for nothing.
    explicit operator bool() const { return format_.most_bytes > 0; }

    const Format& format() const { return format_; }
    int64_t batch() const { return static_cast<int64_t>(sequences_.size()); }
    int64_t heads() const { return heads_; }
    int64_t length() const { return length_; }
    int64_t depth() const { return depth_; }
    Shape shape() const { return {batch(), heads_, length_, depth_}; }

    int64_t element_bytes() const { return format_.is_half ? 2 : 4; }

    /// In elements, within a block.
    int64_t row_step() const { return format_.is_transposed ? 1 : depth_; }
    int64_t column_step() const { return format_.is_transposed ? page_rows : 1; }

    /// The rows from there up to `length()` are zeros, and have no pages.
    int64_t filled(int64_t sequence) const { return sequences_[sequence].filled; }

    int64_t most_filled() const {
        int64_t most = 0;
        for (const Sequence& sequence : sequences_) {
            most = sequence.filled > most ? sequence.filled : most;
        }
        return most;
    }

    /// Null while the rows are in pages.
    const std::shared_ptr<DeviceRows>& device_rows() const { return device_rows_; }

    void move_to(std::shared_ptr<DeviceRows> rows) {
        device_rows_ = std::move(rows);
        for (Sequence& sequence : sequences_) {
            sequence.pages = {};
        }
    }

    /// Empties the cache, and gives it these sizes.
    bool restart(int64_t batch, int64_t heads, int64_t depth, Error& error) {
        // Without rows, a tensor of any sizes takes no memory.
        if (batch > format_.most_bytes / static_cast<int64_t>(sizeof(Sequence))) {
            return fail(error, ErrorCode::LimitExceeded, "a cache for ", batch, " sequences is too large");
        }
        sequences_ = Vector<Sequence>(static_cast<size_t>(batch));
        heads_ = heads;
        length_ = 0;
        depth_ = depth;
        return true;
    }

    /// Cuts every sequence back, or pads it with zeros.
    void resize(int64_t length) {
        for (Sequence& sequence : sequences_) {
            cut(sequence, length);
        }
        length_ = length;
    }

    /// The sequence then ends with `count` rows from `first` on, which the caller must write.
    ONNXLITE_NOINLINE bool open(int64_t index, int64_t first, int64_t count, Error& error) {
        const double bytes = static_cast<double>(batch() * heads_ * depth_ * element_bytes()) *
                             static_cast<double>(round_up(first + count, page_rows));
        if (bytes > static_cast<double>(format_.most_bytes)) {
            return fail(error, ErrorCode::LimitExceeded, "a cache of ", first + count,
                        " positions needs more memory than the limit of ", format_.most_bytes, " bytes");
        }
        Sequence& sequence = sequences_[index];
        cut(sequence, first);
        if (device_rows_ != nullptr) {
            sequence.filled = first + count;
        }
        while (sequence.filled < first + count) {
            const int64_t kept = sequence.filled % page_rows;
            if ((kept == 0 || written(sequence.pages.back()) > kept) && !renew_last_page(sequence, kept, error)) {
                return false;
            }
            const int64_t rest = first + count - sequence.filled;
            written(sequence.pages.back()) = rest < page_rows - kept ? kept + rest : page_rows;
            sequence.filled += written(sequence.pages.back()) - kept;
        }
        return true;
    }

    /// Of a page that exists. A vector may be loaded from any of its elements.
    std::byte* block(int64_t sequence, int64_t head, int64_t page) const {
        return sequences_[sequence].pages[page].data() + margin + head * block_bytes();
    }

    std::byte* row(int64_t sequence, int64_t head, int64_t position) const {
        return block(sequence, head, position / page_rows) + position % page_rows * row_step() * element_bytes();
    }

private:
    struct Sequence {
        Vector<Buffer> pages;
        int64_t filled = 0;
    };

    /// Before the blocks, for the number of rows that any copy has written, and after them, for the last vector.
    static constexpr int64_t margin = 64;

    static int64_t& written(const Buffer& page) { return *reinterpret_cast<int64_t*>(page.data()); }

    int64_t block_bytes() const { return page_rows * depth_ * element_bytes(); }

    static void cut(Sequence& sequence, int64_t length) {
        sequence.filled = length < sequence.filled ? length : sequence.filled;
        while (static_cast<int64_t>(sequence.pages.size()) > divide_up(sequence.filled, page_rows)) {
            sequence.pages.back() = {};
            sequence.pages.pop_back();
        }
    }

    /// Adds a page of zeros, which takes over the `kept` rows of the last page and its place, if there are any.
    ONNXLITE_NOINLINE bool renew_last_page(Sequence& sequence, int64_t kept, Error& error) const {
        const auto bytes = static_cast<uint64_t>(heads_ * block_bytes() + 2 * margin);
        Buffer page = Buffer::allocate(bytes);
        if (!page) {
            return fail(error, ErrorCode::OutOfMemory, "cannot allocate ", bytes, " bytes of memory for a cache");
        }
        std::memset(page.data(), 0, page.capacity());
        if (kept == 0) {
            sequence.pages.push_back(std::move(page));
            return true;
        }
        const int64_t row_bytes = row_step() * element_bytes();
        for (int64_t at = margin; at < margin + heads_ * block_bytes(); at += page_rows * row_bytes) {
            std::memcpy(page.data() + at, sequence.pages.back().data() + at, static_cast<size_t>(kept * row_bytes));
        }
        sequence.pages.back() = std::move(page);
        return true;
    }

    Format format_;
    Vector<Sequence> sequences_;
    std::shared_ptr<DeviceRows> device_rows_;
    int64_t heads_ = 0;
    int64_t length_ = 0;
    int64_t depth_ = 0;
};

}  // namespace onnxlite::detail
