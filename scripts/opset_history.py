#!/usr/bin/env python3
"""Prints include/onnxlite/toolkit/convert/history.hpp from the operator schemas of the onnx package."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from onnx import defs, helper
from onnx.defs import OpSchema

NEWEST_OPSET = 29
TYPE_NAMES = (
    "Float UInt8 Int8 UInt16 Int16 Int32 Int64 String Bool Float16 Double UInt32 UInt64 Complex64 Complex128 BFloat16 "
    "Float8E4M3FN Float8E4M3FNUZ Float8E5M2 Float8E5M2FNUZ UInt4 Int4 Float4E2M1 Float8E8M0 UInt2 Int2 "
    "Float6E2M3 Float6E3M2"
)
TYPES = {f"tensor({name.lower()})": name for name in TYPE_NAMES.split()}
CONTAINERS = {"seq": "Sequence", "optional": "Optional"}
# Their inputs changed places in these versions, so the rules look after their types.
REORDERED = {("Resize", 11), ("Scan", 9), ("Tile", 6)}

HEAD = """\
// What each opset of the default domain added. scripts/opset_history.py writes this file from ONNX's schemas.
#pragma once

#include "onnxlite/ops/api/schema.hpp"

// clang-format off
namespace onnxlite::detail::history {

struct NewOperators {
    int version;
    std::string_view operators;  ///< Separated by spaces, as in all these tables.
};

struct NewAttribute {
    int version;
    std::string_view name;
    std::string_view fallback;  ///< Its default, if that is an integer or a text.
    std::string_view operators;
};

struct NewOperands {
    int version;
    size_t inputs_before;
    size_t outputs_before;
    std::string_view operators;
};

/// "Op" if no operand of the operator could have these types before; "Op:1" if it is only input 1 that could not,
/// and "Op>0" for output 0.
struct NewTypes {
    int version;
    TypeSet types;
    std::string_view operators;
};

using enum DataType;
"""

Rows = dict[tuple[int, str], list[str]]


def versions_by_operator() -> Iterator[list[OpSchema]]:
    found = defaultdict(list)
    for schema in defs.get_all_schemas_with_history():
        if schema.domain == "" and schema.since_version <= NEWEST_OPSET:
            found[schema.name].append(schema)
    for name in sorted(found):
        yield sorted(found[name], key=lambda schema: schema.since_version)


def operand_types(schema: OpSchema) -> dict[str, set[str]]:
    operands = {f":{index}": operand for index, operand in enumerate(schema.inputs)}
    operands |= {f">{index}": operand for index, operand in enumerate(schema.outputs)}
    return {
        place: {TYPES.get(name) or CONTAINERS[name.split("(")[0]] for name in operand.types}
        for place, operand in operands.items()
    }


def gained_types(old: OpSchema, new: OpSchema) -> dict[str, set[str]]:
    before = operand_types(old)
    anywhere = set().union(*before.values())
    gains: dict[str, set[str]] = defaultdict(set)
    for place, types in operand_types(new).items():
        gains[new.name] |= types - anywhere if place in before else set()
        gains[new.name + place] = (types & anywhere) - before.get(place, types)
    return {} if (new.name, new.since_version) in REORDERED else gains


def fallback_text(attribute: OpSchema.Attribute) -> str:
    value = helper.get_attribute_value(attribute.default_value) if attribute.default_value.type else None
    return value.decode() if isinstance(value, bytes) else str(value) if isinstance(value, int) else ""


def gather() -> dict[str, Rows]:
    tables: dict[str, Rows] = defaultdict(lambda: defaultdict(list))
    for versions in versions_by_operator():
        tables["NewOperators new_operators"][versions[0].since_version, ""].append(versions[0].name)
        for old, new in pairwise(versions):
            version = new.since_version
            for name in sorted(set(new.attributes) - set(old.attributes)):
                fields = f'"{name}", "{fallback_text(new.attributes[name])}", '
                tables["NewAttribute new_attributes"][version, fields].append(new.name)
            if new.max_input > old.max_input or new.max_output > old.max_output:
                fields = f"{old.max_input}, {old.max_output}, "
                tables["NewOperands new_operands"][version, fields].append(new.name)
            for place, types in gained_types(old, new).items():
                if types:
                    tables["NewTypes new_types"][version, " | ".join(sorted(types)) + ", "].append(place)
    return tables


def row_text(version: int, fields: str, operators: list[str]) -> str:
    start = textwrap.wrap(f"{{{version}, {fields}", 112)
    lines = [f'"{line} "' for line in textwrap.wrap(" ".join(operators), 108)]
    lines[-1] = lines[-1][:-2] + '"},'
    if len(lines) == 1 and len(start[-1] + lines[0]) < 112:
        start[-1] += " " + lines.pop()
    return "    " + "\n     ".join(start + lines)


def main() -> None:
    print(HEAD)
    for declaration, rows in sorted(gather().items()):
        print(f"inline constexpr {declaration}[] = {{")
        for (version, fields), operators in sorted(rows.items()):
            print(row_text(version, fields, operators))
        print("};\n")
    print("}  // namespace onnxlite::detail::history\n// clang-format on")


if __name__ == "__main__":
    main()
