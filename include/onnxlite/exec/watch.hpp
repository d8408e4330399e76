// Ends a run that has been cancelled or has run out of time.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/platform/clock.hpp"

namespace onnxlite::detail {

class Watch {
public:
    bool start(const RunOptions& options, Error& error) {
        options_ = options;
        is_on_ = options.cancel != nullptr || options.timeout_seconds.has_value();
        if (!options.timeout_seconds) {
            return true;
        }
        if (!ONNXLITE_HAS_OS) {
            return fail(error, ErrorCode::Unsupported, "there is no clock for a timeout: set `cancel` from a timer");
        }
        deadline_ = steady_seconds() + *options.timeout_seconds;
        return *options.timeout_seconds >= 0 || fail(error, ErrorCode::InvalidArgument, "the timeout is ",
                                                     *options.timeout_seconds, " seconds; expected 0 or more");
    }

    bool lets_run(Error& error) const { return !is_on_ || look(error); }

private:
    ONNXLITE_NOINLINE bool look(Error& error) const {
        if (options_.cancel != nullptr && options_.cancel->load(std::memory_order_relaxed)) {
            return fail(error, ErrorCode::Cancelled, "the run was cancelled");
        }
        return !options_.timeout_seconds || steady_seconds() < deadline_ ||
               fail(error, ErrorCode::Cancelled, "the run passed its timeout of ", *options_.timeout_seconds, " s");
    }

    RunOptions options_;
    double deadline_ = 0;
    bool is_on_ = false;
};

}  // namespace onnxlite::detail
