// Defines what the headers of this folder declare.
#pragma once

#include "onnxlite/edit/extracting.hpp"
#include "onnxlite/edit/indexing.hpp"
#include "onnxlite/edit/inferring.hpp"
#include "onnxlite/edit/members.hpp"
#include "onnxlite/edit/rewiring.hpp"
#include "onnxlite/edit/saving.hpp"
