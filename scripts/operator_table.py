#!/usr/bin/env python3
"""Writes the tables at the end of docs/operators.md from the operators' schemas. Needs a C++ compiler.

With --check it writes nothing. It then fails if the page is stale, or if the schemas lack an operator, an operand,
an attribute or a type that the installed onnx package defines, or admit an attribute in an opset that lacks it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "operators.md"
MARKER = "<!-- scripts/operator_table.py writes the rest of this page. -->\n"
NEWEST = {"": 29, "ai.onnx.ml": 5, "ai.onnx.preview": 1, "ai.onnx.preview.training": 1, "com.microsoft": 1}
LEFT_OUT = {"ImageDecoder", "Gradient"}
CONDITIONAL = {"If", "Loop", "Scan", "Identity"}  # Their schemas are dynamic for the cases that are not known ahead.
WITH_STRINGS = {"CategoryMapper"}  # Either the input or the output is, which a schema cannot say.
# Attributes whose type changed with the version, which a schema lists as any, or that only opset 1 fails to require.
UNCHECKED = {"Cast": ["to"], "GlobalLpPool": ["p"], "LpPool": ["p", "kernel_shape"]}
UNCHECKED["Col2Im"] = ["string", "complex64", "complex128"]  # It adds elements up.
# Each group may use the names of those before it.
GROUPS = {
    "floats": "float16 bfloat16 float double",
    "signed": "int8 int16 int32 int64",
    "unsigned": "uint8 uint16 uint32 uint64",
    "integers": "signed unsigned",
    "numbers": "floats integers",
    "float8": "float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz",
    "tiny floats": "float8 float6e2m3 float6e3m2 float4e2m1 float8e8m0",
    "tiny integers": "int4 uint4 int2 uint2",
    "complex": "complex64 complex128",
}
EVERY_TENSOR = {"numbers", "tiny floats", "tiny integers", "complex", "bool", "string"}


def read_schemas() -> list[Schema]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "list_schemas"
        source = ROOT / "scripts" / "list_schemas.cpp"
        subprocess.run(
            [os.environ.get("CXX", "c++"), "-std=c++20", f"-I{ROOT}/include", source, "-o", program], check=True
        )
        lines = subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()
    return sorted(map(json.loads, lines), key=lambda schema: (schema["domain"], schema["name"]))


def type_names(allowed: list[str]) -> str:
    names = list(allowed)
    for group, members in GROUPS.items():
        if set(members.split()) <= set(names):
            names = [group, *(name for name in names if name not in members.split())]
    if EVERY_TENSOR <= set(names):
        names = ["any tensor", *(name for name in names if name not in EVERY_TENSOR)]
    return ", ".join(names)


def types_cell(schema: Schema) -> str:
    """The types of the first operand, then of the others that leave a choice."""
    by_types: dict[str, list[str]] = {}
    for operand in schema["inputs"] + schema["outputs"]:
        if not by_types or (len(operand["allowed"]) > 1 and operand["type"] != "index"):
            by_types.setdefault(type_names(operand["allowed"]), []).append(operand["name"])
    if len(by_types) == 1:
        return next(iter(by_types))
    return "; ".join(f"`{names[0]}`: {types}" for types, names in by_types.items())


def compile_time_cell(schema: Schema) -> str:
    if schema["name"] in CONDITIONAL:
        return "if its shapes are known"
    operands = [operand for operand in schema["inputs"] + schema["outputs"] if operand["mark"] != "?"]
    indirect = {"string", "sequence", "optional", "map"}
    has_indirect = any(set(operand["allowed"]) <= indirect for operand in operands)
    is_refused = schema["dynamic"] or schema["needs_heap"] or has_indirect or schema["name"] in WITH_STRINGS
    return "no" if is_refused else "yes"


def tables(schemas: list[Schema]) -> str:
    lines = []
    for domain, newest in NEWEST.items():
        members = [schema for schema in schemas if schema["domain"] == domain]
        lines += ["", f"## {domain or 'ai.onnx'}: {len(members)} operator{'s' * (len(members) != 1)}", ""]
        lines += ["| Operator | Opsets | Types | At compile time |", "| --- | --- | --- | --- |"]
        for schema in members:
            opsets = f"{schema['since']} to {newest}" if schema["since"] < newest else newest
            lines.append(f"| {schema['name']} | {opsets} | {types_cell(schema)} | {compile_time_cell(schema)} |")
    return "\n".join(lines) + "\n"


def operand_gaps(ours: list[Schema], theirs: Any, unchecked: set[str]) -> Iterator[str]:
    for index, formal in enumerate(theirs):
        if index >= len(ours) and not (ours and ours[-1]["mark"] == "*"):
            yield f"lacks the operand {formal.name}"
            continue
        operand = ours[min(index, len(ours) - 1)]
        kinds = {text.removeprefix("tensor(").split("(")[0].rstrip(")") for text in formal.types}
        if missing := {kind.replace("seq", "sequence") for kind in kinds} - set(operand["allowed"]) - unchecked:
            yield f"{formal.name} lacks the types {', '.join(sorted(missing))}"
        if formal.option.name == "Optional" and operand["mark"] == " ":
            yield f"requires the operand {formal.name}"
        if formal.option.name == "Variadic" and ours[-1]["mark"] != "*":
            yield f"takes only one {formal.name}"
    yield from (f"requires the operand {operand['name']}" for operand in ours[len(theirs) :] if operand["mark"] == " ")


def attribute_gaps(ours: str, theirs: Any, unchecked: set[str], version: int) -> Iterator[str]:
    """Compares the attributes that each side has in one opset."""
    listed = {}
    for name, kind, mark, first, last in re.findall(r"(\w+):(\w+)(!?)(?:@(\d*)-(\d*))?", ours):
        if int(first or 0) <= version <= int(last or version):
            listed[name] = kind
            if mark and name not in unchecked and not (name in theirs and theirs[name].required):
                yield f"requires the attribute {name}"
    for name, attribute in theirs.items():
        kind = attribute.type.name.lower().replace("type_proto", "type")
        if name not in unchecked and listed.get(name) != kind:
            yield f"lacks the attribute {name} of type {kind}"
    yield from (f"admits the attribute {name}" for name in listed if name not in theirs)


def gaps(schemas: list[Schema]) -> Iterator[str]:
    import onnx.defs

    by_name = {(schema["domain"], schema["name"]): schema for schema in schemas}
    for theirs in onnx.defs.get_all_schemas_with_history():
        if theirs.since_version > NEWEST.get(theirs.domain, 0) or theirs.name in LEFT_OUT:
            continue
        if ours := by_name.get((theirs.domain, theirs.name)):
            found = ["is not covered"] if theirs.since_version < ours["since"] else []
            unchecked = {"consumed_inputs", *UNCHECKED.get(theirs.name, [])}  # That one was only a hint.
            found += operand_gaps(ours["inputs"], theirs.inputs, unchecked)
            found += operand_gaps(ours["outputs"], theirs.outputs, unchecked)
            for version in range(theirs.since_version, NEWEST[theirs.domain] + 1):
                if onnx.defs.get_schema(theirs.name, version, theirs.domain).since_version == theirs.since_version:
                    faults = attribute_gaps(ours["attributes"], theirs.attributes, unchecked, version)
                    found += (f"{fault} in opset {version}" for fault in faults)
        else:
            found = ["is missing"]
        yield from (f"{theirs.name}-{theirs.since_version} {gap}" for gap in found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    schemas = read_schemas()
    page = PAGE.read_text(encoding="utf-8")
    current = page.split(MARKER)[0] + MARKER + tables(schemas)
    if not options.check:
        PAGE.write_text(current, encoding="utf-8")
        return 0
    faults = sorted(gaps(schemas)) + ["docs/operators.md is stale: run scripts/operator_table.py"] * (page != current)
    print("\n".join(faults), end="\n" * bool(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
