// Model: a model's views, together with the bytes that they look into.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/model/model_bytes.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite {
namespace detail {

struct ModelStorage;

using FetchExternalData = std::function<Result<ModelBytes>(std::string_view location)>;

}  // namespace detail

struct OpenOptions {
    /// Reads the model and all its external data at once, and maps nothing. The files may then change or go.
    bool read_into_memory = false;

    /// Lets the model name any file that the process can read. Only for models that you trust.
    bool allow_external_data_anywhere = false;
};

/// Copies are cheap and share the bytes. Views taken from a model are valid while a copy of it lives.
class Model : public ModelView {
public:
    /// Borrows a buffer of bytes, which must outlive the model and its executors.
    template <detail::BorrowedBytes Bytes>
    static Result<Model> parse(Bytes&& bytes) {
        return parse_borrowed(detail::view_of_bytes(bytes));
    }

    /// Shares in the bytes, if they are owned.
    ONNXLITE_ONCE static Result<Model> parse(const ModelBytes& bytes);

    /// Before it returns, calls `external_data(location)` once for each file that the model names. That gives the
    /// whole file as a `Result<ModelBytes>`; an error ends the call. The location is the model's text, unchecked.
    template <std::invocable<std::string_view> Fetch>
    static Result<Model> parse(const ModelBytes& bytes, Fetch&& external_data) {
        return parse_and_fetch(bytes, std::ref(external_data));
    }

#if ONNXLITE_HAS_OS
    /// Maps the file and its external data, and copies no weights. The views look into the file, so they must not be
    /// read once it has been written to. Making an executor or saving a document is then an error.
    ONNXLITE_ONCE static Result<Model> open(std::string_view path, const OpenOptions& options = {});

    /// Takes a `std::filesystem::path`, without including that header.
    template <class Path>
        requires requires(const Path& path) { path.u8string(); }
    static Result<Model> open(const Path& path, const OpenOptions& options = {}) {
        const auto text = path.u8string();
        return open(detail::view_of_bytes(text), options);
    }

    /// Empty for a model that was parsed from memory.
    ONNXLITE_ONCE std::string_view path() const&;

    /// The files that hold its external data, or should. Empty for a model that was parsed from memory.
    ONNXLITE_ONCE std::vector<std::string> data_paths() const;
#endif

    /// Copies out the elements of one of this model's tensors, whichever way they are stored.
    ONNXLITE_ONCE Result<Tensor> load_tensor(const StoredTensorView& stored) const;

    GraphView graph() const& { return ModelView::graph(); }
    detail::Repeated<OpsetView> opsets() const& { return ModelView::opsets(); }
    detail::Repeated<EntryView> metadata() const& { return ModelView::metadata(); }
    detail::Repeated<FunctionView> functions() const& { return ModelView::functions(); }
    std::string_view bytes() const& { return ModelView::bytes(); }
    std::string_view producer_name() const& { return ModelView::producer_name(); }
    std::string_view producer_version() const& { return ModelView::producer_version(); }
    std::string_view domain() const& { return ModelView::domain(); }
    std::string_view doc_string() const& { return ModelView::doc_string(); }

    /// The view would outlive the mapping: keep the model in a variable.
    void graph() const&& = delete;
    void opsets() const&& = delete;
    void metadata() const&& = delete;
    void functions() const&& = delete;
    void bytes() const&& = delete;
    void producer_name() const&& = delete;
    void producer_version() const&& = delete;
    void domain() const&& = delete;
    void doc_string() const&& = delete;
    void path() const&& = delete;

    /// What `->` gives on a `Result` that is about to be dropped.
    class Temporary;

    friend const std::shared_ptr<const detail::ModelStorage>& storage_of(const Model& model) { return model.storage_; }

private:
    explicit Model(const ModelView& view) : ModelView(view) {}

    ONNXLITE_ONCE static Result<Model> parse_borrowed(std::string_view bytes);
    ONNXLITE_ONCE static Result<Model> parse_and_fetch(const ModelBytes& bytes, const detail::FetchExternalData& fetch);
    ONNXLITE_ONCE static Result<Model> from_storage(const std::shared_ptr<detail::ModelStorage>& storage);

    std::shared_ptr<const detail::ModelStorage> storage_;  // Null for borrowed bytes with no external data.
};

class Model::Temporary : public Model {
public:
    explicit Temporary(const Model& model) : Model(model) {}
    const Temporary* operator->() const { return this; }

    /// The view would outlive the mapping: keep the model in a variable.
    void graph() const = delete;
    void opsets() const = delete;
    void metadata() const = delete;
    void functions() const = delete;
    void bytes() const = delete;
    void producer_name() const = delete;
    void producer_version() const = delete;
    void domain() const = delete;
    void doc_string() const = delete;
    void path() const = delete;
};

}  // namespace onnxlite
