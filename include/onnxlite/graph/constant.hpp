// Where the elements of a constant come from.
#pragma once

#include "onnxlite/graph/formula.hpp"
#include "onnxlite/graph/tensor_info.hpp"
#include "onnxlite/model/stored_elements.hpp"

namespace onnxlite::detail {

struct Constant {
    enum class Origin : uint8_t {
        Stored,    ///< A tensor of the file.
        Sparse,    ///< A sparse tensor of the file.
        Pointer,   ///< The user's array.
        Literal,   ///< `words` or `texts`, made by a pass.
        Computed,  ///< By a formula. Only a StaticExecutor takes it.
    };

    Origin origin = Origin::Literal;
    bool is_open = true;  ///< What comes from the file is only examined once it is known to be used.
    /// In `Graph::formulas`: its own if it is computed, and the last one of which it is the first operand.
    int formula = none;
    int last_reader = none;
    bool is_replaceable = false;  ///< Other elements may be loaded later, so nothing may rely on these.
    Message message;
    StoredElements elements;
    const void* pointer = nullptr;
    Vector<uint64_t> words;  ///< A literal's elements, as their bits; a sparse tensor's positions.
    Vector<std::string_view> texts;
    int flat_value = -1;  ///< What `Graph::stored_bytes` has made of it.

    /// The elements as they lie in the file, at any alignment; empty if they have to be written out.
    constexpr std::string_view in_place() const {
        return origin == Origin::Stored ? elements.in_place() : std::string_view();
    }
};

constexpr void write_sparse(const Constant& constant, size_t size, size_t count, unsigned char* out) {
    for (size_t i = 0; i < count * size; ++i) {
        out[i] = 0;
    }
    Vector<unsigned char> values(constant.words.size() * size);
    constant.elements.decode(values.data());
    for (size_t i = 0; i < values.size(); ++i) {
        out[constant.words[i / size] * size + i % size] = values[i];
    }
}

/// Writes the elements of a constant that holds no strings, and is neither computed nor the user's array.
constexpr void write_constant(const Constant& constant, const TensorInfo& info, unsigned char* out) {
    const size_t size = element_size(info.type);
    if (constant.origin == Constant::Origin::Stored) {
        constant.elements.decode(out);
    } else if (constant.origin == Constant::Origin::Sparse) {
        write_sparse(constant, size, static_cast<size_t>(info.count().value()), out);
    } else {
        for (size_t i = 0; i < constant.words.size(); ++i) {
            store_little_endian(out + i * size, constant.words[i], size);
        }
    }
}

/// `out` starts as empty strings.
ONNXLITE_COLD constexpr void write_strings(const Constant& constant, std::string_view* out) {
    const bool is_sparse = constant.origin == Constant::Origin::Sparse;
    size_t next = 0;
    for (const std::string_view text : constant.texts) {
        out[next++] = text;
    }
    for (const std::string_view text : constant.elements.strings()) {
        out[is_sparse ? constant.words[next] : next] = text;
        ++next;
    }
}

/// Indices are either positions, or one row of coordinates for each value.
ONNXLITE_COLD constexpr bool open_sparse(Constant& constant, const Shape& shape, const ExternalReader& external,
                                         Error& error) {
    const SparseTensorView sparse(constant.message);
    StoredElements indices;
    if (!check_header(sparse.values(), constant.elements.type(), shape, error) ||
        !indices.open(sparse.indices(), external, error)) {
        return false;
    }
    const auto count = static_cast<size_t>(constant.elements.count());
    const int columns = sparse.indices().shape().rank() == 2 ? shape.rank() : 1;
    if (!is_integer(indices.type()) || indices.count() != count * static_cast<size_t>(columns)) {
        return fail(error, ErrorCode::Malformed, "sparse tensor ", Quoted{sparse.name()}, " has ", count,
                    " values, and indices of type ", indices.type(), " and shape ", sparse.indices().shape());
    }
    const size_t size = element_size(indices.type());
    const size_t spare_bits = is_signed_integer(indices.type()) ? 64 - 8 * size : 0;
    Vector<unsigned char> bytes(static_cast<size_t>(indices.count()) * size);
    indices.decode(bytes.data());
    const unsigned char* next = bytes.data();
    for (size_t i = 0; i < count; ++i) {
        uint64_t position = 0;
        for (int column = 0; column < columns; ++column, next += size) {
            const auto bound = static_cast<uint64_t>(columns == 1 ? shape.count() : shape[column]);
            const auto index =
                static_cast<uint64_t>(static_cast<int64_t>(load_little_endian(next, size) << spare_bits) >> spare_bits);
            if (index >= bound) {
                return fail(error, ErrorCode::Malformed, "sparse tensor ", Quoted{sparse.name()}, " has the index ",
                            static_cast<int64_t>(index), ", outside its shape ", shape);
            }
            position = position * bound + index;
        }
        constant.words.push_back(position);
    }
    return true;
}

/// Checks a tensor of the file, and fills in its type, its shape and, if it is small, its values.
ONNXLITE_COLD constexpr bool open_constant(Constant& constant, TensorInfo& info, const ExternalReader& external,
                                           Error& error) {
    const bool is_sparse = constant.origin == Constant::Origin::Sparse;
    const SparseTensorView sparse(constant.message);
    const StoredTensorView stored = is_sparse ? sparse.values() : StoredTensorView(constant.message);
    const Shape shape = is_sparse ? sparse.shape() : stored.shape();
    if (!constant.elements.open(stored, external, error) ||
        (is_sparse && !open_sparse(constant, shape, external, error))) {
        return false;
    }
    constant.is_open = true;
    info.reset();
    info.type = constant.elements.type();
    info.set_shape(shape);
    if (shape.count() <= max_carried(info.type) && !constant.is_replaceable) {
        const auto count = static_cast<size_t>(shape.count());
        Vector<unsigned char> bytes(count * element_size(info.type));
        write_constant(constant, info, bytes.data());
        load_values(info, bytes.data(), count);
    }
    return true;
}

}  // namespace onnxlite::detail
