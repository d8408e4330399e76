// How import, sort and bind report what is wrong. A load stops at the first fault; the checker listens, and they go on.
#pragma once

#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// Each is a row of `finding_kinds`, which has its code and its hint.
enum class FaultKind : uint8_t {
    CannotRead,
    NotAModel,
    Truncated,
    Malformed,
    DefinedTwice,
    UndefinedValue,
    UndefinedOutput,
    Cycle,
    RecursiveFunction,
    InvalidCall,
    MissingOpset,
    OpsetTooNew,
    UnsupportedOperator,
    WrongOperands,
    MissingAttribute,
    WrongAttribute,
    UnknownAttribute,
    BrokenTensor,
    ExternalData,
    InvalidInput,
    TypeMismatch,
    ShapeMismatch,
    InvalidNode,
    LimitExceeded,
    LoadFailed,

    // From here on, the model still loads.
    FailsWhenRun,
    IrVersion,
    OperatorNewerThanOpset,
    DeclarationDiffers,
    InitializersAsInputs,
    UnusedInitializers,
    UnusedInputs,
    UnusedNodes,
    UnsortedNodes,
    RepeatedNodeNames,

    // Nothing that the model's author could do better.
    InitializersAsInputsOfOldIr,
};

struct Fault {
    FaultKind kind;
    NodeId node = none;
    ValueId value = none;  ///< An input or a constant that is at fault, or that is read and never defined.
};

class FaultListener {
public:
    virtual void on_fault(const Fault& fault, const Error& error) = 0;

protected:
    ~FaultListener() = default;
};

class Faults {
public:
    constexpr Faults(Error& error, FaultListener* listener = nullptr) : error_(error), listener_(listener) {}

    constexpr Error& error() const { return error_; }
    constexpr FaultListener* listener() const { return listener_; }

    /// Returns whether to go on.
    template <class... Parts>
    ONNXLITE_COLD constexpr bool report(const Fault& fault, ErrorCode code, Parts... parts) const {
        fail(error_, code, parts...);
        return pass_on(fault);
    }

    /// The same for a fault that `error()` already describes.
    constexpr bool pass_on(const Fault& fault) const {
        if (listener_ != nullptr) {
            listener_->on_fault(fault, error_);
        }
        return listener_ != nullptr;
    }

private:
    Error& error_;
    FaultListener* listener_;
};

}  // namespace onnxlite::detail
