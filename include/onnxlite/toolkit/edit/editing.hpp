// Defines what the headers of this folder declare.
#pragma once

#include "onnxlite/toolkit/edit/extracting.hpp"
#include "onnxlite/toolkit/edit/indexing.hpp"
#include "onnxlite/toolkit/edit/inferring.hpp"
#include "onnxlite/toolkit/edit/members.hpp"
#include "onnxlite/toolkit/edit/rewiring.hpp"
#include "onnxlite/toolkit/edit/saving.hpp"
