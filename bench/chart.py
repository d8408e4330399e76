#!/usr/bin/env python3
"""Draws the latency ratios in reports of `compare.py --json` as an SVG bar chart."""

import argparse
import json
import math
from html import escape
from pathlib import Path

LEFT = 170
WIDTH = 720
ROW = 16
TICKS = [0.5, 1, 2, 4, 8]


def position(ratio: float) -> float:
    """On a logarithmic axis, so that twice as fast and twice as slow look alike."""
    shown = min(max(ratio, TICKS[0]), TICKS[-1])
    return LEFT + (WIDTH - LEFT - 50) * math.log(shown / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def bar(y: float, name: str, ratio: float) -> list[str]:
    left, right = sorted([position(1), position(ratio)])
    colour = "#2a7ab0" if ratio >= 1 else "#c8553d"
    return [
        label(LEFT - 10, y + 11, name, "end"),
        f'<rect x="{left:.0f}" y="{y + 2:.0f}" width="{max(right - left, 1):.0f}" height="{ROW - 4}" fill="{colour}"/>',
        label(right + 5, y + 11, f"{ratio:.2f}"),
    ]


def chart(ratios: dict[str, float]) -> str:
    top = 44
    bottom = top + ROW * len(ratios)
    parts = [label(WIDTH / 2, 16, "The faster peer's latency divided by onnxlite's", "middle")]
    for tick in TICKS:
        x = position(tick)
        parts += [f'<path d="M{x:.0f} {top}V{bottom}" stroke="#ccc"/>', label(x, top - 6, f"{tick:g}", "middle")]
    for index, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        parts += bar(top + index * ROW, name, ratio)
    size = f'width="{WIDTH}" height="{bottom + 10}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("-o", type=Path, required=True, help="the file to write")
    args = parser.parse_args()
    cases = [case for report in args.reports for case in json.loads(report.read_text())["cases"]]
    args.o.write_text(chart({case["case"]: case["ratios"]["latency_ms"] for case in cases if case["ratios"]}))


if __name__ == "__main__":
    main()
