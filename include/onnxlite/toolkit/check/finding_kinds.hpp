// The stable code of each kind of finding, and what to do about it.
#pragma once

#include <iterator>

#include "onnxlite/graph/faults.hpp"

namespace onnxlite::detail {

struct FindingKind {
    const char* code;
    const char* hint;
};

/// In the order of `FaultKind`.
inline constexpr FindingKind finding_kinds[] = {
    {"cannot-read", "Check the path and the file's permissions."},
    {"not-a-model", "Get the .onnx file itself, or export the model to ONNX."},
    {"truncated", "Download or copy the file again, and compare its size with the source."},
    {"malformed", "Download or copy the file again in binary mode, and compare its checksum with the source."},
    {"defined-twice", "Each value needs a name of its own: rename one of them, and its readers."},
    {"undefined-value", "Correct the name, or add the input, initializer or node that defines it."},
    {"undefined-output", "Correct the output's name, or remove the output."},
    {"cycle", "A graph cannot feed back into itself: use Loop, or carry state through an output and an input."},
    {"recursive-function", "ONNX forbids recursion: write it as a Loop."},
    {"invalid-call", "Make the call and the function agree on their inputs and outputs."},
    {"missing-opset", "Add the domain to opset_import. That list ends the file, so the file may also be cut short."},
    {"opset-too-new", "Export the model with an older opset, or convert it down with the onnx package."},
    {"unsupported-operator",
     "Export without the operator, supply it as a custom operator, or extract the parts around it."},
    {"wrong-operands", "Give the node the inputs and outputs that its operator's specification lists."},
    {"missing-attribute", "Add the attribute: the operator has no default for it."},
    {"wrong-attribute", "Write the attribute as the operator's specification does."},
    {"unknown-attribute", "Correct its spelling, import an opset that has it, or remove it."},
    {"broken-tensor", "The tensor's data does not match its type and shape: export or save the model again."},
    {"external-data", "Put the whole data file in the model's folder, under the name that the model gives."},
    {"invalid-input", "Declare the input's element type."},
    {"type-mismatch", "Insert a Cast, or export with types that the operator takes."},
    {"shape-mismatch", "Compare the declared input shapes with the weights, and with the node's attributes."},
    {"invalid-node", "Compare the node's attribute values and subgraphs with its operator's specification."},
    {"limit-exceeded", "If you trust the model, raise the limit."},
    {"load-failed", "The graph is well formed, but preparing it failed: correct what the message names."},
    {"fails-when-run", "The model loads, and a run fails if it gets this far."},
    {"ir-version", "Save the model with an IR version from 3 to 14."},
    {"operator-newer-than-opset", "Import a newer opset: other runtimes refuse the model."},
    {"declaration-differs", "Correct the declaration: a run returns what the nodes compute."},
    {"initializers-as-inputs", "Remove them from the inputs, unless you mean to override them."},
    {"unused-initializers", "Remove them."},
    {"unused-inputs", "Remove them."},
    {"unused-nodes", "Remove them, or make what they compute an output."},
    {"unsorted-nodes", "Sort the nodes: ONNX demands it, and other tools rely on it."},
    {"repeated-node-names", "Rename them: messages and profiles go by name, and other runtimes refuse the model."},
    {"initializers-as-inputs", "IR versions before 4 demand this."},
};

static_assert(std::size(finding_kinds) == static_cast<size_t>(FaultKind::InitializersAsInputsOfOldIr) + 1);

/// For an error that comes with no kind.
constexpr FaultKind fault_kind_of(ErrorCode code, FaultKind otherwise = FaultKind::LoadFailed) {
    switch (code) {
        case ErrorCode::Io:
            return FaultKind::CannotRead;
        case ErrorCode::NotAModel:
            return FaultKind::NotAModel;
        case ErrorCode::Truncated:
            return FaultKind::Truncated;
        case ErrorCode::Malformed:
            return FaultKind::Malformed;
        case ErrorCode::UnsupportedOperator:
            return FaultKind::UnsupportedOperator;
        case ErrorCode::ExternalData:
            return FaultKind::ExternalData;
        case ErrorCode::ShapeMismatch:
            return FaultKind::ShapeMismatch;
        case ErrorCode::LimitExceeded:
            return FaultKind::LimitExceeded;
        default:
            return otherwise;
    }
}

}  // namespace onnxlite::detail
