// Defines what the headers of this folder declare.
#pragma once

#include "onnxlite/toolkit/edit/extracting.hpp"
#include "onnxlite/toolkit/edit/indexing.hpp"
#include "onnxlite/toolkit/edit/inferring_shapes.hpp"
#include "onnxlite/toolkit/edit/part_members.hpp"
#include "onnxlite/toolkit/edit/rewiring.hpp"
#include "onnxlite/toolkit/edit/saving.hpp"
