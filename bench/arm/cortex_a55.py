"""Counts the cycles of a loop on a Cortex-A55 by the core's rules of issue, which LLVM's model of it lacks.

It issues two instructions a cycle in order, of which one may be a load or store and one may work on a whole vector.
Each 128 bits that it loads take two cycles, in which nothing else issues. The latencies are those of LLVM's model.
"""

import re
from dataclasses import dataclass

LATENCIES = {"memory": 3, "vector": 4, "insert": 4, "scalar": 1}


@dataclass
class Instruction:
    kind: str
    reads: list[str]
    writes: list[str]
    blocks: int  # The cycles for which it issues alone.


def parse(text: str) -> Instruction:
    name = text.split()[0]
    found = re.findall(r"\b([xwvqdsh])(\d+)\b", text)
    registers = [("x" if bank in "xw" else "v") + number for bank, number in found]
    if name.startswith(("ld", "st", "prf")):
        loaded = (2 if name == "ldp" else 1) if name.startswith("ld") else 0
        wide = sum(bank == "q" for bank, _ in found[:loaded])
        return Instruction("memory", registers[loaded:], registers[:loaded], 2 * wide)
    if registers and registers[0].startswith("v"):
        return Instruction("insert" if re.search(r"\.d\[1\], x", text) else "vector", registers, registers[:1], 0)
    written = [] if name.startswith(("b", "cb", "tb", "cmp", "tst")) else registers[:1]
    reads_flags = name.startswith(("b.", "cs"))
    writes_flags = name in ("cmp", "tst", "adds", "subs", "ands")
    return Instruction(
        "scalar", registers[len(written) :] + ["flags"] * reads_flags, written + ["flags"] * writes_flags, 0
    )


def cycles(loop: list[str], turns: int = 20) -> float:
    now = 0
    issued: list[str] = []
    ready: dict[str, int] = {}
    for instruction in [parse(text) for text in loop] * turns:
        is_full = len(issued) == 2 or (instruction.kind != "scalar" and instruction.kind in issued)
        start = now + bool(is_full or (instruction.blocks and issued))
        start = max([start] + [ready.get(register, 0) for register in instruction.reads])
        issued = [*issued, instruction.kind] if start == now else [instruction.kind]
        ready.update(dict.fromkeys(instruction.writes, start + LATENCIES[instruction.kind]))
        now = start + instruction.blocks
        issued = [] if instruction.blocks else issued
    return now / turns
