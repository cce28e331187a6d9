"""Draws docs/speed.svg from the tables of docs/speed.md. Run: python3 benches/chart.py"""

import math
import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
SIZES = ["200 B", "4 KiB", "64 KiB", "1 MiB"]
COLOURS = ["#9ecae1", "#4292c6", "#08519c", "#08306b"]
PANELS = {
    "Wrap": "the exact-match fence",
    "Unwrap": "the faster peer",
    "Bracket form": "the plain way",
    "Screen": "eight regexes",
}
LEFT, WIDTH, ROW, PANEL = 70, 330, 24, 205
LEAST, MOST = 0.25, 16


def first_ratios(page: str, heading: str) -> dict[str, list[float]]:
    """The first ratio in each cell of the table under `heading`, by kind of text."""
    section = page.split(f"### {heading}\n")[1].split("\n#")[0]
    rows = (line for line in section.splitlines() if line.startswith("|") and "**" in line)
    return {row.split()[1]: [float(ratio) for ratio in re.findall(r"\*\* ([\d.]+)", row)] for row in rows}


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{words}</text>'


def panel(title: str, rows: dict[str, list[float]]) -> list[str]:
    def x(ratio: float) -> float:
        return LEFT + WIDTH * math.log(min(max(ratio, LEAST), MOST) / LEAST) / math.log(MOST / LEAST)

    bottom = 24 + ROW * len(rows)
    parts = [text(10, 14, title, 'font-weight="bold"')]
    for tick in (0.25, 0.5, 1, 2, 4, 8, 16):
        stroke = {1: 'stroke="#333"', 2: 'stroke="#c33" stroke-dasharray="4 3"'}.get(tick, 'stroke="#ddd"')
        parts.append(f'<path d="M{x(tick):.0f} 24V{bottom}" {stroke}/>')
        parts.append(text(x(tick), bottom + 15, f"{tick}&#215;", 'text-anchor="middle"'))
    for index, (kind, ratios) in enumerate(rows.items()):
        y = 24 + ROW * (index + 0.5)
        parts.append(text(LEFT - 10, y + 4, kind, 'text-anchor="end"'))
        for place, (ratio, colour) in enumerate(zip(ratios, COLOURS, strict=True)):
            parts.append(
                f'<circle cx="{x(ratio):.1f}" cy="{y - 6 + 4 * place:.0f}" r="3.5" fill="{colour}"/>'
            )
    return parts


def main() -> None:
    page = (DOCS / "speed.md").read_text(encoding="utf-8")
    width, height = 2 * (LEFT + WIDTH + 25), 2 * PANEL + 35
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    for index, (heading, rival) in enumerate(PANELS.items()):
        parts.append(f'<g transform="translate({index % 2 * width // 2} {index // 2 * PANEL + 8})">')
        parts += [*panel(f"{heading}: times the speed of {rival}", first_ratios(page, heading)), "</g>"]
    for index, (size, colour) in enumerate(zip(SIZES, COLOURS, strict=True)):
        parts.append(f'<circle cx="{LEFT + 80 * index}" cy="{height - 16}" r="4" fill="{colour}"/>')
        parts.append(text(LEFT + 80 * index + 8, height - 12, size))
    parts += [text(LEFT + 340, height - 12, "The dashed line is the goal.", 'fill="#c33"'), "</svg>\n"]
    (DOCS / "speed.svg").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
