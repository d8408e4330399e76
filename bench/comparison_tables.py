"""What compare.py has measured, as a table for a terminal or as those of docs/performance.md."""

import statistics
from dataclasses import dataclass, field

MEASURES = {"latency_ms": ("Latency", "ms"), "cold_ms": ("Cold start", "ms"), "memory_mb": ("Peak memory", "MB")}


@dataclass
class Row:
    case: str
    figures: dict[str, dict[str, float]] = field(default_factory=dict)  # By measure, then by runtime.
    ratios: dict[str, float] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def summarize(rows: list[Row], key: str) -> dict[str, float]:
    ratios = [row.ratios[key] for row in rows if key in row.ratios]
    return {"geometric mean": statistics.geometric_mean(ratios), "worst": min(ratios)} if ratios else {}


def title(key: str) -> str:
    return ", ".join(MEASURES[key])


def cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def ratio_cell(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"


def print_text(rows: list[Row], keys: list[str], runtimes: list[str]) -> None:
    columns = [*runtimes, "ratio"]
    widths = [max(len(column), 7) + 1 for column in columns]
    first = max(len("geometric mean"), *(len(row.case) for row in rows))

    def print_line(label: str, groups: list[list[str]]) -> None:
        texts = ["".join(text.rjust(width) for text, width in zip(group, widths, strict=True)) for group in groups]
        print(" |".join([label.ljust(first), *texts]))

    print(" |".join([" " * first, *(f" {title(key)}".ljust(sum(widths)) for key in keys)]).rstrip())
    print_line("case", [columns] * len(keys))
    for row in rows:
        groups = [[*(row.figures[key].get(name) for name in runtimes), row.ratios.get(key)] for key in keys]
        print_line(row.case, [[cell(value) for value in group] for group in groups])
    for label in ("geometric mean", "worst"):
        print_line(label, [[""] * len(runtimes) + [cell(summarize(rows, key).get(label))] for key in keys])


def print_markdown_table(header: list[str], lines: list[list[str]]) -> None:
    print()
    for cells in (header, ["---"] * len(header), *lines):
        print("|", " | ".join(cells), "|")


def markdown_line(row: Row, keys: list[str], runtimes: list[str]) -> list[str]:
    """The latency of every runtime, and of the other measures only ours."""
    cells = [f"`{row.case}`"]
    for key in keys:
        shown = runtimes if key == "latency_ms" else runtimes[:1]
        cells += [" / ".join(cell(row.figures[key].get(name)) for name in shown), ratio_cell(row.ratios.get(key))]
    return cells


def print_markdown(sets: dict[str, list[Row]], keys: list[str], runtimes: list[str]) -> None:
    summaries = {f"{MEASURES[key][0]}, {name}": summarize(rows, key) for key in keys for name, rows in sets.items()}
    lines = [[label, *map(ratio_cell, summary.values())] for label, summary in summaries.items() if summary]
    print_markdown_table(["Measure", "Geometric mean", "Worst"], lines)
    for name, rows in sets.items():
        header = [name[:1].upper() + name[1:], *(text for key in keys for text in (title(key), "Ratio"))]
        print_markdown_table(header, [markdown_line(row, keys, runtimes) for row in rows])
    print()
