#!/usr/bin/env python3
"""Draw the README's chart from the figures that `compile.py --json FILE` wrote."""

import argparse
import json
from html import escape
from pathlib import Path

WIDTH, LABELS, BARS, ROW, TOP = 720, 170, 430, 52, 44
# Colours that show on a light page and on a dark one.
TEXT, COLOURS = "#7d8590", {"oxcl": "#e8702a", "clang": "#8b949e"}


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{TEXT}">{escape(words)}</text>'


def chart(rows: dict[str, dict[str, float]]) -> str:
    """Each kernel has a scale of its own, on which the slower compiler fills the width."""
    parts = [text(0, 20, "CPU time to compile a kernel at -O0: oxcl to SPIR-V, clang to LLVM bitcode")]
    for index, (kernel, times) in enumerate(rows.items()):
        top = TOP + index * ROW
        parts.append(text(LABELS - 12, top + 24, kernel, "end"))
        for line, (compiler, milliseconds) in enumerate(times.items()):
            y, width = top + 20 * line, BARS * milliseconds / max(times.values())
            parts.append(f'<rect x="{LABELS}" y="{y}" width="{width:.1f}" height="17" fill="{COLOURS[compiler]}"/>')
            digits = 1 if milliseconds < 10 else 0
            parts.append(text(LABELS + width + 6, y + 13, f"{compiler} {milliseconds:.{digits}f} ms"))
    size = f'width="{WIDTH}" height="{TOP + ROW * len(rows)}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("svg", type=Path)
    args = parser.parse_args()
    results = [result for result in json.loads(args.figures.read_text()) if result["mode"] == "spirv"]
    rows = {result["kernel"]: {name: result[name]["milliseconds"] for name in COLOURS} for result in results}
    args.svg.write_text(chart(rows))


if __name__ == "__main__":
    main()
