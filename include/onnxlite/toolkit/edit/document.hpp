// Document: a model that can be changed and saved.
#pragma once

#include <functional>

#include "onnxlite/model/model.hpp"
#include "onnxlite/toolkit/edit/index.hpp"

namespace onnxlite::edit {

struct Opset {
    std::string domain = {};
    int64_t version = 0;
    detail::EditSource source = {};
};

struct MetadataEntry {
    std::string key = {};
    std::string value = {};
    detail::EditSource source = {};
};

/// A local function. The inputs and outputs of its body have names alone, and it has no initializers.
struct Function {
    std::string name = {};
    std::string domain = {};
    Graph body = {};
    std::vector<Opset> opsets = {};
    std::vector<Attribute> attribute_defaults = {};
    detail::EditSource source = {};
};

enum class WeightPlace : uint8_t {
    Unchanged,  ///< As in the source, unless the file would pass 2 GB. External data goes to a file of its own.
    Inside,     ///< In the model's file. That fails past 2 GB.
    External,   ///< In one data file beside the model's.
};

struct SaveOptions {
    WeightPlace weights = WeightPlace::Unchanged;
    std::string data_file = {};         ///< A name without a folder; by default that of the model's file and ".data".
    int64_t min_external_bytes = 1024;  ///< Smaller tensors stay inside.

    /// Is told when the data file gets another name because its own is taken, and of weights that could not be read.
    std::function<void(std::string_view message)> on_message = {};
};

/// Saving keeps all that was not changed, also fields that are not listed here or not known at all. Copies share their
/// files, and so may not be used by two threads at once.
struct Document {
    int64_t ir_version = 0;
    std::vector<Opset> opsets;
    Graph graph;
    std::vector<Function> functions;
    std::vector<MetadataEntry> metadata;
    std::string producer_name;
    std::string producer_version;
    std::string doc_string;
    detail::EditSource source;

    Document() = default;

    /// Keeps the model's files mapped, and copies no weights. Once one of them has been written to, saving and loading
    /// weights fail, and this constructor throws.
    ONNXLITE_ONCE explicit Document(const Model& model);

    /// The highest version imported for a domain, or 0.
    ONNXLITE_ONCE int64_t opset(std::string_view domain = {}) const;

    /// Changes the import, not the nodes.
    ONNXLITE_ONCE void set_opset(std::string_view domain, int64_t version);

    /// Gives every dimension of that name a size, or another name.
    ONNXLITE_ONCE Result<void> set_dimension(std::string_view name, const Dimension& dimension);

    /// Where that changes a fixed size, the sizes declared for other values are forgotten: see `infer_shapes`.
    ONNXLITE_ONCE Result<void> set_input_shape(std::string_view input, std::vector<Dimension> shape);

    /// Sorts the graph and the bodies of the functions.
    ONNXLITE_ONCE Result<void> sort();

    /// The bytes of a file that has its weights inside.
    ONNXLITE_ONCE Result<std::string> to_bytes() const;

    /// A model to run or to look at, which owns a copy of the weights.
    ONNXLITE_ONCE Result<Model> to_model() const;

#if ONNXLITE_HAS_OS
    ONNXLITE_ONCE static Result<Document> open(std::string_view path, const OpenOptions& options = {});

    /// The file and its data appear whole or not at all, and no other model changes. `path` may be where the model came
    /// from. If it is a link, the link is replaced.
    ONNXLITE_ONCE Result<void> save(std::string_view path, const SaveOptions& options = {}) const;
#endif
};

}  // namespace onnxlite::edit
