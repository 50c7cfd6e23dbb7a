"""Draw each tool's slowdown on each program as an SVG bar chart."""

import math
from collections.abc import Iterator, Mapping
from html import escape

from harness import ratio

WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 130, 60, 64, 14, 10
COLOURS = ("#0072b2", "#e69f00", "#999999")

Ratios = Mapping[str, Mapping[str, float]]


def _text(x: float, y: float, text: str, extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}"{extra}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _bars(rows: Ratios, scale: float, pitch: int) -> Iterator[str]:
    for index, (name, ratios) in enumerate(rows.items()):
        top = TOP + index * pitch
        yield _text(LEFT - 8, top + (pitch - GAP) / 2 + 4, name, ' text-anchor="end"')
        for place, value in enumerate(ratios.values()):
            yield _box(LEFT, top + place * BAR, value * scale, BAR - 2, COLOURS[place])
            yield _text(LEFT + value * scale + 5, top + place * BAR + 10, ratio(value))


def draw(title: str, rows: Ratios) -> str:
    """`rows` maps each program to each tool's time as a multiple of native."""
    tools = list(next(iter(rows.values())))
    scale = (WIDTH - LEFT - RIGHT) / math.ceil(max(max(row.values()) for row in rows.values()))
    pitch = len(tools) * BAR + GAP
    bottom = TOP + len(rows) * pitch
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" role="img" '
        'font-family="sans-serif" font-size="12" fill="#222222">',
        f"<title>{escape(title)}</title>",
        _box(0, 0, WIDTH, bottom + 24, "#ffffff"),
        _text(LEFT, 22, title, ' font-size="15" font-weight="bold"'),
    ]
    for place, tool in enumerate(tools):
        parts.append(_box(LEFT + place * 130, 36, 12, 12, COLOURS[place]))
        parts.append(_text(LEFT + place * 130 + 17, 46, tool))
    parts += _bars(rows, scale, pitch)
    parts.append(_box(LEFT + scale, TOP - 4, 1, bottom - TOP, "#222222"))
    parts.append(_text(LEFT + scale, bottom + 10, "native", ' text-anchor="middle"'))
    return "\n".join([*parts, "</svg>\n"])
