// Compares what a caller feeds with what the graph declares.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

inline Port port_of(std::string_view name, const TensorInfo& info) {
    Port port{name, info.type};
    if (info.ranked && !is_container(info.type)) {
        port.shape.emplace();
        for (const Dim dim : info.dims) {
            port.shape->push_back(dim.is_known() ? dim.value() : -1);
        }
    }
    return port;
}

inline bool check_elements(std::string_view name, const TensorView& value, Error& error) {
    if (!value.shape().is_valid()) {
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{name}, " has the shape ", value.shape(),
                    "; expected at most ", max_rank, " sizes, none negative or huge");
    }
    const size_t given = value.data() == nullptr ? 0 : value.size();
    if (given != static_cast<uint64_t>(value.shape().count())) {
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{name}, " has ", given, " elements; expected ",
                    value.shape().count(), " for the shape ", value.shape());
    }
    return true;
}

/// `types` are those of the value, its items and theirs.
inline bool check_value(std::string_view name, const TensorView& value, std::span<const DataType> types, Error& error) {
    if (!types.empty() && types[0] != DataType::Undefined && value.type() != types[0]) {
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{name}, " has the type ", value.type(),
                    "; expected ", types[0]);
    }
    if (!check_elements(name, value, error)) {
        return false;
    }
    if (!is_container(value.type())) {
        return true;
    }
    const std::span<const TensorView> items = value.as<TensorView>();
    const bool is_map = value.type() == DataType::Map;
    const bool is_well_formed = is_map ? items.size() == 2 && items[0].size() == items[1].size()
                                       : value.type() == DataType::Sequence || items.size() <= 1;
    if (!is_well_formed || value.shape().rank() != 1 || types.empty()) {
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{name}, " is not a well-formed ", value.type());
    }
    for (size_t i = 0; i < items.size(); ++i) {
        if (!check_value(name, items[i], is_map && i == 0 ? std::span<const DataType>() : types.subspan(1), error)) {
            return false;
        }
    }
    return true;
}

inline bool check_input(const Value& input, const TensorView& value, Error& error) {
    const DataType types[] = {input.info.type, input.info.item, input.info.leaf};
    if (!check_value(input.name, value, types, error)) {
        return false;
    }
    return input.info.admits(value.shape()) || fail(error, ErrorCode::InvalidInput, "the input ", Quoted{input.name},
                                                    " has the shape ", value.shape(), "; expected ", input.info.dims);
}

}  // namespace onnxlite::detail
