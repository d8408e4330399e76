// Every operator with no back end: the general rules and the plain loops alone.
#define ONNXLITE_NO_BACKENDS
#include "onnxlite/backends/compiled_operators.hpp"

static_assert(std::is_same_v<onnxlite::detail::ExecutorBackend, onnxlite::detail::PlainBackend>);
