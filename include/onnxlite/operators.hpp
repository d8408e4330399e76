// The built-in operators as types, for an OpSet or for an operator of your own.
#pragma once

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/backends/operator_sets.hpp"
#include "onnxlite/ops/ready_made_sets.hpp"

#include "onnxlite/platform/restore_macros.inl"
