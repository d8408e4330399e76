// The memory that the runs of one block work in: its arena, and where its results go.
#pragma once

#include "onnxlite/exec/workspace.hpp"

namespace onnxlite::detail {

class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena() { release(); }

    /// Null after a failure.
    std::byte* fit(Workspace& workspace, int64_t bytes) {
        if (!borrowed_.empty()) {
            return fit_borrowed(bytes, workspace.error);
        }
        if (!own_ || own_.capacity() < static_cast<uint64_t>(bytes)) {
            // Shapes that have grown once tend to grow again.
            const int64_t roomy = own_ && bytes + bytes / 8 <= workspace.planner.limit() ? bytes + bytes / 8 : bytes;
            release();
            own_ = workspace.allocate(roomy, Use::Lasting);
        }
        return own_.data();
    }

    /// The bytes that it must not outgrow, if the caller has given them or they have been reserved.
    int64_t room(bool is_reserved) const {
        if (!borrowed_.empty()) {
            return static_cast<int64_t>(borrowed_.size()) - with_padding(0);
        }
        return is_reserved && own_ ? static_cast<int64_t>(own_.capacity()) : std::numeric_limits<int64_t>::max();
    }

    void borrow(std::span<std::byte> memory) {
        borrowed_ = memory;
        release();
    }

    void release() {
        discard_pages(own_.data(), own_.capacity());
        own_ = {};
    }

    /// What a caller has to give, at any alignment, for an arena of that size.
    static int64_t with_padding(int64_t bytes) { return bytes + static_cast<int64_t>(buffer_alignment); }

private:
    std::byte* fit_borrowed(int64_t bytes, Error& error) const {
        if (borrowed_.size() < static_cast<uint64_t>(with_padding(bytes))) {
            fail(error, ErrorCode::OutOfMemory, "the arena has ", borrowed_.size(), " bytes, and these shapes need ",
                 with_padding(bytes));
            return nullptr;
        }
        const auto address = reinterpret_cast<uintptr_t>(borrowed_.data());
        return borrowed_.data() + (round_up(address, buffer_alignment) - address);
    }

    Buffer own_;
    std::span<std::byte> borrowed_;
};

/// Where one output of the main block or the prologue goes.
struct ResultPlace {
    std::byte* data = nullptr;  ///< Null if the steps do not write it in its final place.
    Buffer owner = {};          ///< Empty if `data` is the caller's.
    std::span<std::byte> target = {};
    int64_t reserved_bytes = 0;  ///< Always asking for the same size lets the pool serve every shape of a range.

    Buffer allocate(Workspace& workspace, int64_t bytes, Use use) const {
        Buffer buffer = workspace.allocate(bytes > reserved_bytes ? bytes : reserved_bytes, use);
        buffer.expose(static_cast<size_t>(bytes));
        return buffer;
    }
};

inline bool place_results(Workspace& workspace, const Plan& plan, Vector<ResultPlace>& places, Use use) {
    for (size_t i = 0; i < places.size(); ++i) {
        ResultPlace& place = places[i];
        place.owner = {};
        place.data = nullptr;
        if (!plan.writes_output(i)) {
            continue;
        }
        const int64_t bytes = bytes_of(plan.layouts[plan.outputs[i]]);
        if (!place.target.empty() && place.target.size() >= static_cast<uint64_t>(bytes)) {
            place.data = place.target.data();
            continue;
        }
        place.owner = place.allocate(workspace, bytes, use);
        place.data = place.owner.data();
        if (!place.owner) {
            return false;
        }
    }
    return true;
}

}  // namespace onnxlite::detail
